package bench_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const fileSize = 20 << 10

var words = strings.Fields(`def return import class self for in if else elif try except with as lambda yield None True False
	stand plot tree height diameter volume species burn severity trail grade slope acre sample cruise report value index result = ( ) : , .`)

// manyFiles makes a context whose files are, in turn, random bytes and text.
func manyFiles(b *testing.B, count int) (folder string) {
	folder = b.TempDir()
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	content := make([]byte, fileSize)
	for i := range count {
		if i%2 == 0 {
			_, _ = source.Read(content)
		} else {
			for filled := 0; filled < fileSize; {
				filled += copy(content[filled:], words[random.IntN(len(words))])
				filled += copy(content[filled:], " ")
			}
		}
		name := filepath.Join(folder, "src", fmt.Sprint("d", i/100), fmt.Sprint("f", i))
		must(b, os.MkdirAll(filepath.Dir(name), 0o755))
		must(b, os.WriteFile(name, content, 0o644))
	}
	return folder
}

// oneLargeFile makes a context with 2 GB of random bytes.
func oneLargeFile(b *testing.B) (folder string) {
	folder = b.TempDir()
	must(b, os.Mkdir(filepath.Join(folder, "src"), 0o755))
	file, err := os.Create(filepath.Join(folder, "src", "large"))
	must(b, err)
	_, err = io.CopyN(file, rand.NewChaCha8([32]byte{}), 2<<30)
	must(b, err)
	must(b, file.Close())
	return folder
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
