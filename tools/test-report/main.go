// Command test-report runs go test, prints what go test would, and ends by listing the tests
// that were skipped and why.
//
//	test-report [-expected-skips REGEXP] -- [go test's arguments]
//
// With -expected-skips, a skip whose reason does not match fails the run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
)

func main() {
	expectedSkips := flag.String("expected-skips", "", "a regular expression that the reason of every skip must match")
	flag.Parse()
	if err := run(os.Stdout, *expectedSkips, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "test-report:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, expectedSkips string, args []string) error {
	expected, err := regexp.Compile(expectedSkips)
	if err != nil {
		return fmt.Errorf("-expected-skips: %w", err)
	}
	goTest := exec.Command("go", append([]string{"test", "-json"}, args...)...)
	goTest.Stderr = os.Stderr
	events, err := goTest.StdoutPipe()
	if err != nil {
		return err
	}
	if err := goTest.Start(); err != nil {
		return err
	}

	r := newReport(out, slices.Contains(args, "-v"))
	readErr := r.read(events)
	testErr := goTest.Wait()
	if testErr != nil {
		testErr = fmt.Errorf("go test failed: %w", testErr)
	}
	skipErr := r.listSkips(expected)
	return errors.Join(readErr, testErr, skipErr)
}
