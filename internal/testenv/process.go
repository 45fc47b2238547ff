package testenv

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// startTimeout is generous because a dead server is noticed at once, and only a slow one waits.
const startTimeout = 3 * time.Minute

// Process is a running server.
type Process struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

// Start runs cmd, with its output in a log, until the test ends or this process dies.
// It is then killed.
func Start(t TB, cmd *exec.Cmd) *Process {
	t.Helper()
	return StartWithSignal(t, cmd, syscall.SIGKILL)
}

// StartWithSignal is Start for a program that must be ended by another signal.
func StartWithSignal(t TB, cmd *exec.Cmd, stop syscall.Signal) *Process {
	t.Helper()
	log, err := os.Create(filepath.Join(Dir(t), "log"))
	Must(t, err)
	cmd.Stdout, cmd.Stderr = log, log
	Must(t, cmd.Start())
	Must(t, log.Close())

	p := &Process{cmd: cmd, log: log.Name(), done: make(chan struct{})}
	callOff, err := afterDeath(`kill -"$1" "$2"`, strconv.Itoa(int(stop)), strconv.Itoa(p.PID()))
	Must(t, err)
	go func() {
		_ = cmd.Wait()
		callOff()
		close(p.done)
	}()
	t.Cleanup(func() { p.Stop(stop) })
	return p
}

// afterDeath has a shell run script once this process has died, however it dies: the shell
// waits on a pipe that only we hold open.
func afterDeath(script string, args ...string) (callOff func(), err error) {
	shell := exec.Command("/bin/sh", append([]string{"-c", "read _ && exit; " + script, "sh"}, args...)...)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of Ctrl-C
	pipe, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	go func() { _ = shell.Wait() }() // also keeps the collector from closing the pipe
	return func() { _, _ = io.WriteString(pipe, "\n") }, nil
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, such as SIGSTOP to make the server hang.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Stop sends a signal and waits for the process to end. It does nothing to one that has ended.
func (p *Process) Stop(signal syscall.Signal) {
	p.Signal(signal)
	p.Signal(syscall.SIGCONT)
	<-p.done
}

// Log is all that the process has printed.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// WaitUntil polls ready until it gives no error. If the process ends first, or never gets
// ready, the test fails with the end of the log.
func (p *Process) WaitUntil(t TB, ready func() error) {
	t.Helper()
	timeout := time.After(startTimeout)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-time.After(25 * time.Millisecond):
			continue
		case <-p.done:
		case <-timeout:
		}
		log := p.Log()
		t.Fatalf("%s did not get ready: %v\n%s", filepath.Base(p.cmd.Path), err, log[max(0, len(log)-4000):])
	}
}

// Answers is a readiness check: a GET of url must give 200.
func Answers(client *http.Client, url string) func() error {
	impatient := *client
	impatient.Timeout = 10 * time.Second
	return func() error {
		reply, err := impatient.Get(url)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		if reply.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answers %s", url, reply.Status)
		}
		return nil
	}
}

// Eventually polls check until it gives no error, and fails the test after a minute.
func Eventually(t TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("still failing after a minute: %v", err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}
