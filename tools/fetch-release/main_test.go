package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

func TestFetchChecksTheArchiveBeforeUnpackingIt(t *testing.T) {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	if err := archive.AddFS(fstest.MapFS{"tofu": {Data: []byte("program")}, "tofu.exe": {Data: []byte("program")}}); err != nil {
		t.Fatal(err)
	}
	archive.Close()
	name := fmt.Sprintf("tofu_1.0.0_%s_%s.zip", runtime.GOOS, runtime.GOARCH)
	sums := fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(zipped.Bytes()), name)
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"good/" + name: {Data: zipped.Bytes()}, "good/tofu_1.0.0_SHA256SUMS": {Data: sums},
		"bad/" + name: {Data: []byte("tampered")}, "bad/tofu_1.0.0_SHA256SUMS": {Data: sums},
	}))
	defer server.Close()

	folder := t.TempDir()
	if err := fetch(server.URL+"/bad", "tofu", "1.0.0", folder); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("a tampered archive gave %v", err)
	}
	if err := fetch(server.URL+"/good", "tofu", "1.0.0", folder); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(folder, "tofu*"))
	if len(files) != 1 {
		t.Fatalf("unpacked %v", files)
	}
	if content, _ := os.ReadFile(files[0]); string(content) != "program" {
		t.Errorf("unpacked %q", content)
	}
}
