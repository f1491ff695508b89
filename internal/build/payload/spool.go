package payload

import (
	"bufio"
	"context"
	"io"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/tempfile"
)

const bufferSize = 256 << 10

// spool keeps the content of many files in one temporary file.
type spool struct {
	*tempfile.File
	size   int64
	buffer []byte
}

// capabilitiesRecord is the key under which a tar header holds what setcap gave a file.
const capabilitiesRecord = "SCHILY.xattr.security.capability"

// content is the bytes of one file, and its capabilities.
type content struct {
	spool        *spool
	offset, size int64
	capabilities string
}

func newSpool() (*spool, error) {
	file, err := tempfile.New()
	return &spool{File: file, buffer: make([]byte, bufferSize)}, err
}

func (s *spool) add(ctx context.Context, r io.Reader) (*content, error) {
	size, err := io.CopyBuffer(io.NewOffsetWriter(s, s.size), cancelable{ctx, r}, s.buffer)
	added := &content{spool: s, offset: s.size, size: size}
	s.size += size
	return added, err
}

func (c *content) reader() *io.SectionReader { return io.NewSectionReader(c.spool, c.offset, c.size) }

func (c *content) lines() *bufio.Scanner { return bufio.NewScanner(c.reader()) }

// cancelable stops a long copy when its context ends.
type cancelable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancelable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}
