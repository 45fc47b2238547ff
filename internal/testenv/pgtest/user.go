package pgtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"plimsoll.dev/plimsoll/internal/testenv"
)

// nobody is the user that the servers run as when the tests run as root, which they refuse.
const nobody = 65534

func serverDir(t testenv.TB) string {
	t.Helper()
	dir := testenv.Dir(t)
	if os.Geteuid() == 0 {
		testenv.Must(t, os.Chown(dir, nobody, nobody))
	}
	return dir
}

func command(t testenv.TB, dir, program string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := filepath.EvalSymlinks(testenv.Program(t, program))
	testenv.Must(t, err)
	attributes := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if !openToAll(path) {
			path = publicCopy(t, path)
		}
	}
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.SysProcAttr = dir, attributes
	// A Debian package that was unpacked, not installed, has its libraries beside it.
	if prefix := prefixOf(path); prefix != "" {
		libraries, _ := filepath.Glob(filepath.Join(prefix, "usr", "lib", "*-linux-gnu"))
		cmd.Env = append(cmd.Environ(), "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	}
	return cmd
}

func openToAll(path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o001 == 0 {
			return false
		}
	}
	return true
}

// prefixOf is the folder that a program was installed under, with all that it needs.
func prefixOf(program string) string {
	if at := strings.LastIndex(program, "/usr/"); at >= 0 {
		return program[:at]
	}
	return filepath.Dir(filepath.Dir(program))
}

var copies sync.Map // prefix -> func(testenv.TB) string

// publicCopy copies a program's prefix to where nobody can read it, once, and returns the
// program's path there.
func publicCopy(t testenv.TB, program string) string {
	t.Helper()
	prefix := prefixOf(program)
	if prefix == "" {
		t.Fatalf("%s must be executable by all users, since it can't run as root", program)
	}
	copied, _ := copies.LoadOrStore(prefix, testenv.Shared(func(t testenv.TB) string {
		dir := testenv.Dir(t)
		if out, err := exec.Command("sh", "-c", `cp -RP "$1/." "$2" && chmod -R a+rX "$2"`, "sh", prefix, dir).CombinedOutput(); err != nil {
			t.Fatalf("copying %s: %v\n%s", prefix, err, out)
		}
		return dir
	}))
	return copied.(func(testenv.TB) string)(t) + strings.TrimPrefix(program, prefix)
}
