// Command fetch-release downloads terraform or tofu from its makers' releases,
// and checks it against their checksums. It needs neither curl nor unzip.
package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 5 {
		log.Fatal("usage: fetch-release RELEASE_URL PROGRAM VERSION FOLDER")
	}
	if err := fetch(os.Args[1], os.Args[2], os.Args[3], os.Args[4]); err != nil {
		log.Fatalf("fetch-release: %v\nPut terraform or tofu 1.11 or later on PATH instead.", err)
	}
}

func fetch(releaseURL, program, version, folder string) error {
	name := fmt.Sprintf("%s_%s_%s_%s.zip", program, version, runtime.GOOS, runtime.GOARCH)
	sums, err := download(fmt.Sprintf("%s/%s_%s_SHA256SUMS", releaseURL, program, version))
	if err != nil {
		return err
	}
	zipped, err := download(releaseURL + "/" + name)
	if err != nil {
		return err
	}
	if !bytes.Contains(sums, fmt.Appendf(nil, "%x  %s", sha256.Sum256(zipped), name)) {
		return fmt.Errorf("%s does not match its published checksum", name)
	}

	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	executable, err := fs.ReadFile(archive, program)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, program), executable, 0o755)
}

func download(url string) ([]byte, error) {
	client := http.Client{Timeout: 10 * time.Minute}
	resp, err := client.Get(url)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, resp.Status)
	}
	return io.ReadAll(resp.Body)
}
