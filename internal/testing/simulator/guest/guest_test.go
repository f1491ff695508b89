package guest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// pack makes an archive of "file", "directory/" and "link->target" entries. A
// file holds its own name.
func pack(t *testing.T, entries string) *bytes.Buffer {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressor)
	for entry := range strings.FieldsSeq(entries) {
		name, target, isLink := strings.Cut(entry, "->")
		header := tar.Header{Name: name, Mode: 0o644, Size: int64(len(name))}
		switch {
		case isLink:
			header = tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
		case strings.HasSuffix(name, "/"):
			header = tar.Header{Name: name, Typeflag: tar.TypeDir, Mode: 0o755}
		}
		must(t, w.WriteHeader(&header))
		_, err := w.Write([]byte(name)[:header.Size])
		must(t, err)
	}
	must(t, w.Close())
	must(t, compressor.Close())
	return &packed
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listing(m *Machine) []string {
	var lines []string
	files := m.Files()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f := files[name]
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %o %s %s%s", name, f.Mode, f.Owner, f.Text, f.Target)))
	}
	return lines
}

func TestCopy(t *testing.T) {
	for _, tc := range []struct {
		name    string
		args    []string
		archive string
		want    []string
	}{
		{"a file is renamed, under the home", []string{"d/a", "b"}, "d/a", []string{"/home/user/b 644 user:user d/a"}},
		{"a file goes inside a directory", []string{"a", "/opt"}, "a", []string{"/opt/a 644 user:user a"}},
		{"new parents belong to root", []string{"a", "/new/"}, "a", []string{"/new 755 root:root", "/new/a 644 user:user a"}},
		{"a link stays one", []string{"l", "/opt/", "app", "0700"}, "l->a", []string{"/opt/l 777 app:app a"}},
		{"links in the target are followed", []string{".", "/"}, "./ bin/ bin/a", []string{"/usr/bin/a 644 user:user bin/a"}},
		{"the target sees the build's env", []string{"a", `$DIR/\$DIR`}, "a", []string{"/srv/$DIR 644 user:user a"}},
		{"an escaped glob is a name", []string{`\[id\]`, "/opt/"}, "[id]", []string{"/opt/[id] 644 user:user [id]"}},
		{
			"the mode is recursive, but spares the target", []string{"d", "/new", "app:staff", "0640"}, "d/ d/e/ d/e/a",
			[]string{"/new 755 root:root", "/new/e 640 app:staff", "/new/e/a 640 app:staff d/e/a"},
		},
		{
			"a glob keeps middle directories", []string{"d/*/a", "/opt/"}, "d/e/a",
			[]string{"/opt/e 755 user:user", "/opt/e/a 644 user:user d/e/a"},
		},
		{
			"a glob makes a directory of the target", []string{"*.txt", "/out.txt"}, "a.txt",
			[]string{"/out.txt 755 root:root", "/out.txt/a.txt 644 user:user a.txt"},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			m := New(map[string]string{"DIR": "/srv"})
			must(t, m.Copy(tc.args, pack(t, tc.archive)))
			if diff := cmp.Diff(tc.want, listing(m)); diff != "" {
				t.Errorf("files (-want +got):\n%s", diff)
			}
		})
	}
}

func TestRefusedSteps(t *testing.T) {
	m := New(map[string]string{"DIR": "/srv/app"})
	truncated := pack(t, "a")
	truncated.Truncate(truncated.Len() - 4)
	for want, err := range map[string]error{
		"source path does not exist: b":  m.Copy([]string{"b", "/"}, pack(t, "a")),
		"not in gzip format":             m.Copy([]string{"a", "/"}, strings.NewReader("plain text, not gzip")),
		"unexpected EOF":                 m.Copy([]string{"a", "/"}, truncated),
		"contains '..'":                  m.Copy([]string{"a", "/"}, pack(t, "../a")),
		"cannot overwrite directory":     m.Copy([]string{"opt", "/"}, pack(t, "opt")),
		"/usr: Cannot open: File exists": m.Copy([]string{".", "/"}, pack(t, "usr")),
		"ends the quoting":               m.Copy([]string{"a", `/a"b`}, pack(t, "a")),
		"as a command":                   m.Copy([]string{"a", "/$(id)"}, pack(t, "a")),
		"both a key and value":           m.SetEnv([]string{"A"}),
		"bad substitution":               m.SetEnv([]string{"A", "${a.b}"}),
		"invalid user name 'app:staff'":  m.SetUser([]string{"app:staff"}),
		"invalid user name '1001'":       m.SetUser([]string{"1001"}),
		"cd: //app: No such file":        m.SetWorkdir([]string{"/$DIR/app"}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestEnvValues(t *testing.T) {
	for value, want := range map[string]string{
		"$EARLIER/$IMAGE":       "/",
		"/opt/bin:$PATH":        "/opt/bin:" + StandardPath,
		"${EARLIER:-fallback}":  "fallback",
		"$(id) `id` \"'\\ \n $": "$(id) `id` \"'\\ \n $",
		`\$HOME`:                `\/root`,
		"${UNSET:-$}HOME":       "$HOME",
	} {
		m := New(map[string]string{"IMAGE": "i"})
		must(t, m.SetEnv([]string{"EARLIER", "e"}))
		must(t, m.SetEnv([]string{"A", value}))
		if m.Env["A"] != want {
			t.Errorf("%q became %q, want %q", value, m.Env["A"], want)
		}
	}
}

func TestWorkdirAndUser(t *testing.T) {
	m := New(map[string]string{"SUB": "sub", "PATH": "/opt/bin"})
	must(t, m.SetUser([]string{"app"}))
	must(t, m.SetWorkdir([]string{"srv"}))
	must(t, m.SetWorkdir([]string{"site/$SUB"}))
	if diff := cmp.Diff([]string{"/home/app 755 app:app", "/srv/site 755 app:app", "/srv/site/sub 755 app:app"}, listing(m)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
	got, err := m.Run([]string{"make"})
	must(t, err)
	want := Process{"make", "app", "/srv/site", map[string]string{"SUB": "sub", "PATH": "/opt/bin:" + StandardPath}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("process (-want +got):\n%s", diff)
	}
}

func TestOnlyTheDigestOfABigFileIsKept(t *testing.T) {
	f, err := readRegular(strings.NewReader(strings.Repeat("a", 1_000_000)), 1_000_000, nil)
	must(t, err)
	// The digest of a million a's is a test vector of FIPS 180-2.
	want := File{Kind: Regular, Size: 1_000_000, SHA256: "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"}
	if f != want {
		t.Errorf("got %+v", f)
	}
}
