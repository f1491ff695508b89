package simulator

import (
	"net/http"
	"net/url"
	"strings"
)

// findOperation returns the operation for a request, and sets its path values.
// As on the real server, an unknown route or method is 404 before authentication.
func findOperation(r *http.Request, generation Generation) operation {
	path, forEnvd := r.URL.EscapedPath(), envdTarget(r).sandboxID != ""
	if !forEnvd && r.Header.Get("E2b-Sandbox-Id") != "" {
		return operation{auth: anyone, handle: (*Server).refuseHost}
	}
	missing := fail(http.StatusNotFound, "validation error: no matching operation was found")
	for _, o := range operations {
		route, envd := strings.CutPrefix(string(o.route), "envd ")
		if envd != forEnvd || o.has(cloudOnly) && generation != Cloud {
			continue
		}
		method, pattern, _ := strings.Cut(route, " ")
		values, ok := matchPath(pattern, path)
		switch {
		case ok && method == r.Method:
			for key, value := range values {
				r.SetPathValue(key, value)
			}
			return o
		case ok:
			missing = fail(http.StatusNotFound, "validation error: method not allowed")
		case method == r.Method && path == pattern+"/":
			return operation{auth: anyone, handle: redirectTo(pattern)}
		}
	}
	return operation{auth: anyone, handle: refuseWith(missing)}
}

func matchPath(pattern, path string) (map[string]string, bool) {
	if strings.Count(pattern, "/") != strings.Count(path, "/") {
		return nil, false
	}
	var values map[string]string
	for want := range strings.SplitSeq(pattern, "/") {
		var got string
		got, path, _ = strings.Cut(path, "/")
		if want == got {
			continue
		}
		value, err := url.PathUnescape(got)
		if !strings.HasPrefix(want, "{") || value == "" || err != nil {
			return nil, false
		}
		if values == nil {
			values = map[string]string{}
		}
		values[strings.Trim(want, "{}")] = value
	}
	return values, true
}

func refuseWith(err error) handler {
	return func(*Server, *call) (*reply, error) { return nil, err }
}

func redirectTo(path string) handler {
	return func(*Server, *call) (*reply, error) {
		page := textReply(http.StatusMovedPermanently, `<a href="`+path+`">Moved Permanently</a>.`+"\n\n")
		return page.with("Content-Type", "text/html; charset=utf-8").with("Location", path), nil
	}
}

func (s *Server) health(*call) (*reply, error) {
	return textReply(http.StatusOK, "Health check successful"), nil
}
