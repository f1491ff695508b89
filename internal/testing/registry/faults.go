package registry

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
)

// Fault spoils the answers to some requests. Set one of Status, Cut and Corrupt.
type Fault struct {
	// Method and Path choose the requests. Path is any part of the path, such as "/manifests/" or a layer's digest.
	// An empty one matches all.
	Method, Path string
	// Times is how many requests are spoiled. Zero means all.
	Times int

	// Status is sent in place of the answer, with the error that registries give with it.
	Status int
	// Cut drops the connection halfway through the body.
	Cut bool
	// Corrupt changes one byte of the body. In a gzipped layer only the digest can tell.
	Corrupt bool
}

type activeFault struct {
	Fault
	used int
}

// Inject adds a fault, and returns a function that removes it.
func (r *Registry) Inject(fault Fault) (remove func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	added := &activeFault{Fault: fault}
	r.faults = append(r.faults, added)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.faults = slices.DeleteFunc(r.faults, func(f *activeFault) bool { return f == added })
	}
}

func (r *Registry) takeFault(request *http.Request) (Fault, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.faults {
		matches := (f.Method == "" || f.Method == request.Method) && strings.Contains(request.URL.Path, f.Path)
		if matches && (f.Times == 0 || f.used < f.Times) {
			f.used++
			return f.Fault, true
		}
	}
	return Fault{}, false
}

func (r *Registry) answer(w http.ResponseWriter, request *http.Request) {
	fault, found := r.takeFault(request)
	switch {
	case !found:
		r.api.ServeHTTP(w, request)
	case fault.Status != 0:
		r.refuse(w, fault.Status)
	default:
		r.answerDamaged(w, request, fault)
	}
}

func (r *Registry) answerDamaged(w http.ResponseWriter, request *http.Request, fault Fault) {
	whole := httptest.NewRecorder()
	r.api.ServeHTTP(whole, request)
	maps.Copy(w.Header(), whole.Header())
	w.WriteHeader(whole.Code)

	body := whole.Body.Bytes()
	// This byte is part of the time in a gzip header, which no checksum of gzip's own covers.
	const changedByte = 4
	if fault.Corrupt && len(body) > changedByte {
		body[changedByte] ^= 1
	}
	if fault.Cut {
		_, _ = w.Write(body[:len(body)/2])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(body)
}

func (r *Registry) refuse(w http.ResponseWriter, status int) {
	code, message := "UNKNOWN", strings.ToLower(http.StatusText(status))
	switch status {
	case http.StatusUnauthorized:
		code, message = "UNAUTHORIZED", "authentication required"
		w.Header().Set("WWW-Authenticate", r.challenge())
	case http.StatusForbidden:
		code, message = "DENIED", "requested access to the resource is denied"
	case http.StatusNotFound:
		code, message = "MANIFEST_UNKNOWN", "manifest unknown"
	case http.StatusTooManyRequests:
		code, message = "TOOMANYREQUESTS", "You have reached your pull rate limit."
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"errors": [{"code": %q, "message": %q}]}`, code, message)
}
