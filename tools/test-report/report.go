package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// event is a line of go test -json. See `go doc test2json`.
type event struct{ Action, Package, Test, Output string }

// mostSkipsShown is how many tests are named for one reason.
const mostSkipsShown = 20

// report prints go test's events as text, and remembers the skips.
type report struct {
	out     io.Writer
	verbose bool
	// held has the output of each running test, by package and then by name, until its result is known.
	held map[string]map[string][]string
	// skipped has the names of the skipped tests, by reason.
	skipped map[string][]string
}

var (
	progressLine = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME) |PASS\n)`)
	logLine      = regexp.MustCompile(`^\s+\S+\.go:\d+: (.+)`)
)

func newReport(out io.Writer, verbose bool) *report {
	return &report{out: out, verbose: verbose, held: map[string]map[string][]string{}, skipped: map[string][]string{}}
}

func (r *report) read(events io.Reader) error {
	lines := bufio.NewReader(events)
	for {
		line, err := lines.ReadBytes('\n')
		var e event
		if json.Unmarshal(line, &e) != nil {
			e = event{Output: string(line)}
		}
		r.handle(e)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (r *report) handle(e event) {
	if r.held[e.Package] == nil {
		r.held[e.Package] = map[string][]string{}
	}
	held := r.held[e.Package]

	switch {
	case e.Output != "":
		isProgress := progressLine.MatchString(e.Output)
		if r.verbose || e.Test == "" && !isProgress {
			fmt.Fprint(r.out, e.Output)
		}
		if e.Test != "" && !isProgress {
			held[e.Test] = append(held[e.Test], e.Output)
		}
	case e.Action == "fail" && e.Test == "":
		// A crash or a timeout ends a package before its running tests have a result.
		for _, test := range slices.Sorted(maps.Keys(held)) {
			r.printFailure(test, held[test])
		}
	case e.Action == "fail":
		r.printFailure(e.Test, held[e.Test])
		delete(held, e.Test)
	case e.Action == "skip" && e.Test != "":
		reason := skipReason(held[e.Test])
		r.skipped[reason] = append(r.skipped[reason], path.Base(e.Package)+"."+e.Test)
		delete(held, e.Test)
	case e.Action == "pass":
		delete(held, e.Test)
	}
}

// printFailure prints a test's output under its name, where go test puts it without -v.
func (r *report) printFailure(test string, lines []string) {
	if r.verbose {
		return
	}
	heading := "--- DID NOT FINISH: " + test + "\n"
	var body strings.Builder
	for _, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "--- FAIL: "+test+" (") {
			heading = line
		} else {
			body.WriteString(line)
		}
	}
	fmt.Fprint(r.out, heading, body.String())
}

// skipReason returns the last message that a test logged, which is the one given to t.Skip.
func skipReason(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if match := logLine.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return "no reason given"
}

// listSkips prints the skipped tests by reason, and returns an error if any reason is not expected.
func (r *report) listSkips(expected *regexp.Regexp) error {
	if len(r.skipped) == 0 {
		fmt.Fprintln(r.out, "\nNo test was skipped.")
	}
	var unexpected []error
	for _, reason := range slices.Sorted(maps.Keys(r.skipped)) {
		tests := slices.Sorted(slices.Values(r.skipped[reason]))
		shown := tests[:min(len(tests), mostSkipsShown)]
		fmt.Fprintf(r.out, "\nSkipped %d: %s\n    %s\n", len(tests), reason, strings.Join(shown, "\n    "))
		if len(shown) < len(tests) {
			fmt.Fprintf(r.out, "    and %d more\n", len(tests)-len(shown))
		}
		if !expected.MatchString(reason) {
			unexpected = append(unexpected, fmt.Errorf("a skip was not expected: %s", reason))
		}
	}
	return errors.Join(unexpected...)
}
