package simulator

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// byteRange is a Range header with one range that counts from the start.
var byteRange = regexp.MustCompile(`^bytes=([0-9]{1,18})-([0-9]{0,18})$`)

// fileReply streams a file as the agent does. A caller that accepts gzip, as
// Go's client does unasked, gets no length, unless it asks for a range.
func fileReply(r *http.Request, file io.ReaderAt, size int64) *reply {
	answer := emptyReply(http.StatusOK).with("Content-Type", "application/octet-stream")
	content := io.NewSectionReader(file, 0, size)
	if match := byteRange.FindStringSubmatch(r.Header.Get("Range")); match != nil {
		first, _ := strconv.ParseInt(match[1], 10, 64) // The pattern allows only numbers that fit.
		last, err := strconv.ParseInt(match[2], 10, 64)
		if err != nil || last >= size {
			last = size - 1
		}
		if first > last {
			return emptyReply(http.StatusRequestedRangeNotSatisfiable).with("Content-Range", fmt.Sprintf("bytes */%d", size))
		}
		answer.status, content = http.StatusPartialContent, io.NewSectionReader(file, first, last-first+1)
		answer.with("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, last, size))
	} else if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		answer.stream = func(w http.ResponseWriter) {
			// The agent only logs a failure midway, so the reply still ends well.
			compressed := gzip.NewWriter(w)
			_, _ = io.Copy(compressed, content)
			_ = compressed.Close()
		}
		return answer.with("Content-Encoding", "gzip")
	}
	// The start is in the body, for a fault that cuts the reply short to send.
	answer.body = make([]byte, min(content.Size()/2, 64<<10))
	n, _ := io.ReadFull(content, answer.body) // A failure leaves the reply shorter than its length.
	answer.body = answer.body[:n]
	answer.stream = func(w http.ResponseWriter) { _, _ = io.Copy(w, content) }
	return answer.with("Accept-Ranges", "bytes").with("Content-Length", strconv.FormatInt(content.Size(), 10))
}
