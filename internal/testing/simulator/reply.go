package simulator

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

type reply struct {
	status int
	header http.Header
	body   []byte
	// stream, if set, writes the rest of the body, without the lock.
	stream func(http.ResponseWriter)
}

func emptyReply(status int) *reply { return &reply{status: status, header: http.Header{}} }

func textReply(status int, text string) *reply {
	r := emptyReply(status).with("Content-Type", "text/plain; charset=utf-8")
	r.body = []byte(text)
	return r
}

func jsonReply[T any](status int, body T) *reply {
	r := emptyReply(status).with("Content-Type", "application/json; charset=utf-8")
	r.body = encode(body)
	return r
}

// encode marshals one of the package's own wire types, which cannot fail.
func encode[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// with sets a header, unless its value is empty.
func (r *reply) with(name, value string) *reply {
	if value != "" {
		r.header.Set(name, value)
	}
	return r
}

func (r *reply) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // A caller that has gone needs no reply.
	if r.stream != nil {
		r.stream(w)
	}
}

// writeHalf sends the start of a reply whose end never comes.
func (r *reply) writeHalf(w http.ResponseWriter) {
	if len(r.body) == 0 {
		return
	}
	maps.Copy(w.Header(), r.header)
	start := r.body
	if r.stream == nil {
		w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
		start = r.body[:len(r.body)/2]
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(start) // A caller that has gone needs no reply.
	_ = http.NewResponseController(w).Flush()
}

// apiError is a refusal, in the shape that the API sends it.
type apiError struct {
	Code      int    `json:"code"`
	ErrorCode string `json:"error_code,omitempty"`
	Message   string `json:"message"`
}

func (e *apiError) Error() string { return e.Message }

func fail(status int, format string, args ...any) error {
	return failWithCode(status, "", fmt.Sprintf(format, args...))
}

func failWithCode(status int, code, message string) error {
	return &apiError{Code: status, ErrorCode: code, Message: message}
}

func badRequest(format string, args ...any) error {
	return fail(http.StatusBadRequest, format, args...)
}

// refusal turns an error into the reply that the operation gives for it.
func (c *call) refusal(err error) *reply {
	e := apiError{Code: http.StatusInternalServerError, Message: err.Error()}
	if known, ok := errors.AsType[*apiError](err); ok {
		e = *known
	}
	switch o := c.operation; {
	case o.has(invalidIs401) && !c.cloud && strings.HasPrefix(e.Message, "validation error:"):
		e.Code = http.StatusUnauthorized
	case o.has(hidesReasons) && e.Code == http.StatusBadRequest:
		e.Message = "Invalid secrets request"
	case o.has(hidesReasons) && e.Code == http.StatusUnauthorized:
		e.Message = "You are not authenticated"
	case o.has(advisesRetry) && e.Code != http.StatusUnauthorized:
		return jsonReply(e.Code, e).with("Should-Retry", strconv.FormatBool(e.Code == http.StatusTooManyRequests))
	}
	return jsonReply(e.Code, e)
}
