package testenv_test

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"plimsoll.dev/plimsoll/internal/testenv"
	"plimsoll.dev/plimsoll/internal/testenv/promtest"
	"plimsoll.dev/plimsoll/internal/world"
)

func TestServersAndFilesGoWhenTheTestProcessIsKilled(t *testing.T) {
	t.Parallel()
	const victim = "TESTENV_VICTIM"
	if os.Getenv(victim) != "" {
		fmt.Println(promtest.Start(t, world.New(1)).URL, filepath.Dir(testenv.Dir(t)))
		_, _ = os.Stdin.Read(make([]byte, 1)) // until killed
		return
	}

	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), victim+"=yes")
	_, err := child.StdinPipe()
	testenv.Must(t, err)
	out, err := child.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, child.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	testenv.Must(t, errors.Join(err, child.Process.Kill()))
	_ = child.Wait()
	rest, started := strings.CutPrefix(strings.TrimSpace(line), "http://")
	if !started {
		t.Fatalf("the child said %q", line)
	}
	address, dir, _ := strings.Cut(rest, " ")

	testenv.Eventually(t, func() error {
		if conn, err := net.Dial("tcp", address); err == nil {
			return errors.Join(errors.New("the server still listens"), conn.Close())
		}
		if _, err := os.Stat(dir); err == nil {
			return fmt.Errorf("%s is still there", dir)
		}
		return nil
	})
}
