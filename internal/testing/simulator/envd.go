package simulator

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

const (
	envdPort    = 49983
	portNotOpen = "The sandbox is running but port is not open"
	// leastAutoResumeTimeout is the shortest life that traffic wakes a sandbox for.
	leastAutoResumeTimeout = 300 * time.Second
)

var sandboxHost = regexp.MustCompile(`^([0-9]+)-(i[a-z0-9]+)\.`)

// FileWrite is a file that was written through the in-sandbox agent.
type FileWrite struct {
	// Path is absolute.
	Path, User, Content string
}

type proxyTarget struct{ sandboxID, port string }

// envdTarget returns the sandbox that a request is for, if any. The routing
// headers count only when the host is an address, localhost or sandbox.*.
func envdTarget(r *http.Request) proxyTarget {
	host := r.Host
	if bare, _, err := net.SplitHostPort(host); err == nil {
		host = bare
	}
	if net.ParseIP(host) != nil || host == "localhost" || strings.HasPrefix(host, "sandbox.") {
		return proxyTarget{r.Header.Get("E2b-Sandbox-Id"), r.Header.Get("E2b-Sandbox-Port")}
	}
	if match := sandboxHost.FindStringSubmatch(host); match != nil {
		return proxyTarget{match[2], match[1]}
	}
	return proxyTarget{}
}

// refuseHost is the proxy's answer to a host that names no sandbox, and for
// which the routing headers do not count. It reads "a-b.c" as port a of sandbox b.
func (s *Server) refuseHost(c *call) (*reply, error) {
	if label, _, dotted := strings.Cut(c.Host, "."); dotted && strings.Contains(label, "-") {
		return textReply(http.StatusBadRequest, "Invalid sandbox port\n"), nil
	}
	return textReply(http.StatusBadRequest, "Invalid host\n"), nil
}

// PortNotOpen returns the proxy's answer to any failure between it and the
// agent. With Fault.ActFirst, it comes after a command has started.
func PortNotOpen() *Reply { return ErrorReply(http.StatusBadGateway, portNotOpen) }

// throughProxy finds the sandbox, and wakes one that resumes on traffic.
func throughProxy(s *Server, c *call) error {
	target := envdTarget(c.Request)
	sb := s.sandboxes[target.sandboxID]
	if sb != nil && sb.state == Paused && sb.autoResume && sb.withMemory {
		if err := s.resume(sb, max(sb.timeout, leastAutoResumeTimeout)); err != nil {
			return err
		}
	}
	switch {
	case target.port == "":
		return badRequest("missing header E2b-Sandbox-Port")
	case sb == nil || sb.state != Running:
		return fail(http.StatusBadGateway, "The sandbox was not found")
	case target.port != strconv.Itoa(envdPort):
		return fail(http.StatusBadGateway, portNotOpen)
	}
	c.sandbox = sb
	return nil
}

func tokenHolder(s *Server, c *call) error {
	if err := throughProxy(s, c); err != nil {
		return err
	}
	if token := c.sandbox.envdToken; token != "" && token != c.Header.Get("X-Access-Token") {
		return fail(http.StatusUnauthorized, "unauthorized access, please provide a valid access token or method signing if supported")
	}
	return c.sandbox.wake()
}

func (s *Server) envdHealth(*call) (*reply, error) { return emptyReply(http.StatusNoContent), nil }

// account returns the named user, or the template's, and whether it can exist.
func (sb *sandbox) account(name string) (string, bool) {
	name = cmp.Or(name, sb.machine.User)
	if sb.container != nil {
		_, err := sb.container.Account(name)
		return name, err == nil
	}
	return name, sb.machine.HasAccount(name) || sb.mayHaveMade(name)
}

// mayHaveMade reports whether a command of the build or the sandbox named the text.
func (sb *sandbox) mayHaveMade(text string) bool {
	return sb.machine.Mentions(text) || slices.ContainsFunc(sb.commands, func(c Command) bool { return strings.Contains(c.Command, text) })
}

func (sb *sandbox) home(user string) string {
	if sb.container == nil {
		return guest.Home(user)
	}
	account, _ := sb.container.Account(user) // The caller has checked that it exists.
	return account.Home
}

// mayHave reports whether a path can exist.
func (sb *sandbox) mayHave(name string) bool {
	if sb.container != nil {
		_, err := sb.container.Stat(name)
		return err == nil
	}
	_, exists := sb.machine.Stat(name)
	return exists || sb.mayHaveMade(name)
}

func (sb *sandbox) writeFile(w FileWrite) error {
	if sb.container == nil {
		return sb.machine.WriteFile(w.Path, w.User, []byte(w.Content))
	}
	account, err := sb.container.Account(w.User)
	if err != nil {
		return err
	}
	return sb.container.WriteFile(w.Path, account, strings.NewReader(w.Content))
}

// inHome makes a path absolute as the agent does: from the user's home.
func (sb *sandbox) inHome(name, user string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(sb.home(user), strings.TrimPrefix(name, "~"))
}

func fileUser(c *call) (string, error) {
	user, ok := c.sandbox.account(c.URL.Query().Get("username"))
	if !ok {
		return "", fail(http.StatusUnauthorized, "error looking up user '%[1]s': user: unknown user %[1]s", user)
	}
	return user, nil
}

func (s *Server) envdWriteFile(c *call) (*reply, error) {
	type entryBody struct {
		Name string `json:"name"`
		Path string `json:"path"`
		Type string `json:"type"`
	}
	user, err := fileUser(c)
	if err != nil {
		return nil, err
	}
	writes, err := parseFileWrites(c)
	if err != nil {
		return nil, badRequest("%v", err)
	}
	sb, written := c.sandbox, []entryBody{}
	sb.machine = sb.machine.Clone()
	for _, w := range writes {
		w.Path, w.User = sb.inHome(w.Path, user), user
		if err := sb.writeFile(w); err != nil {
			return nil, badRequest("%v", err)
		}
		sb.writes = append(sb.writes, w)
		written = append(written, entryBody{path.Base(w.Path), w.Path, "file"})
	}
	return textReply(http.StatusOK, string(encode(written))), nil // JSON, labelled as text.
}

func parseFileWrites(c *call) ([]FileWrite, error) {
	name := c.URL.Query().Get("path")
	kind, options, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	switch {
	case kind == "application/octet-stream" && name != "":
		return []FileWrite{{Path: name, Content: string(c.body)}}, nil
	case kind != "multipart/form-data":
		return nil, errors.New("expected multipart/form-data, or application/octet-stream with a path")
	}
	var writes []FileWrite
	for parts := multipart.NewReader(bytes.NewReader(c.body), options["boundary"]); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return writes, nil
		}
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		// FileName would drop the directories.
		if _, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition")); part.FormName() == "file" {
			writes = append(writes, FileWrite{Path: cmp.Or(name, disposition["filename"]), Content: string(content)})
		}
	}
}

func (s *Server) envdReadFile(c *call) (*reply, error) {
	user, err := fileUser(c)
	if err != nil {
		return nil, err
	}
	name := c.sandbox.inHome(c.URL.Query().Get("path"), user)
	if c.sandbox.container != nil {
		return download(c, name)
	}
	f, ok := c.sandbox.machine.Stat(name)
	switch {
	case !ok:
		return nil, fail(http.StatusNotFound, "path '%s' does not exist", name)
	case f.Kind == guest.Directory:
		return nil, badRequest("path '%s' is a directory", name)
	case int64(len(f.Text)) != f.Size:
		return nil, fail(http.StatusNotImplemented, "the simulator keeps only the digest of '%s'", name)
	}
	return textReply(http.StatusOK, f.Text), nil
}
