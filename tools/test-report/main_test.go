package main

import (
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out tests that run the Go compiler")
	}
	for _, tc := range []struct {
		name, expectedSkips, args string
		wantErr                   string
		says, omits               []string
	}{
		{name: "a pass", args: "-run Passes", says: []string{"ok  \t", "from TestMain\n", "No test was skipped."}, omits: []string{"chatter", "=== RUN", "PASS"}},
		{name: "-v", args: "-v -run Passes", says: []string{"=== RUN", "chatter"}},
		{name: "a failure", args: "-run Passes|Fails", wantErr: "go test failed", says: []string{"--- FAIL: TestFails", "wrong answer", "FAIL\t"}, omits: []string{"chatter"}},
		{name: "a crash", args: "-run Crashes", wantErr: "go test failed", says: []string{"TestCrashes", "last words"}},
		{name: "a build failure", args: "-tags broken", wantErr: "go test failed", says: []string{"undefined: missing", "[build failed]"}},
		{name: "a skip", args: "-run Skips", says: []string{"Skipped 1: needs a moon\n    sample.TestSkips\n"}},
		{name: "an expected skip", expectedSkips: "a sun|a moon", args: "-run Skips"},
		{name: "an unexpected skip", expectedSkips: "a sun", args: "-run Skips", wantErr: "not expected: needs a moon"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var out strings.Builder
			var gotErr string
			if err := run(&out, tc.expectedSkips, append(strings.Fields(tc.args), "-vet=off", "./testdata/sample")); err != nil {
				gotErr = err.Error()
			}
			if !strings.Contains(gotErr, tc.wantErr) || (gotErr == "") != (tc.wantErr == "") {
				t.Errorf("got error %q, want %q", gotErr, tc.wantErr)
			}
			for _, text := range tc.says {
				if !strings.Contains(out.String(), text) {
					t.Errorf("output lacks %q:\n%s", text, &out)
				}
			}
			for _, text := range tc.omits {
				if strings.Contains(out.String(), text) {
					t.Errorf("output has %q:\n%s", text, &out)
				}
			}
		})
	}
}
