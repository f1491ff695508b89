package reference

import (
	"bytes"
	"embed"
	"encoding/binary"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

const recordingsDir = "testdata/recordings"

// The files are embedded so that the tests of any package can load them.
//
//go:embed testdata/recordings/*.json
var recordingFiles embed.FS

// Recording is a scenario that was played against E2B's real server.
type Recording struct {
	// Name is the file's name without ".json".
	Name      string     `json:"scenario"`
	About     string     `json:"about"`
	Setup     string     `json:"setup"`
	Exchanges []Exchange `json:"exchanges"`
}

// Exchange is a request and its reply.
type Exchange struct {
	// At is zero in the recordings that were not timed.
	At       time.Time `json:"at"`
	Note     string    `json:"note"`
	Request  Request   `json:"request"`
	Response Response  `json:"response"`
	// BackendCalls is what the API told a node or a builder, where that was recorded.
	BackendCalls []BackendCall `json:"backendCalls"`
}

// BackendCall is a gRPC call that the API made.
type BackendCall struct {
	RPC     string          `json:"rpc"`
	Request json.RawMessage `json:"request"`
}

// Message is what requests and replies have in common.
type Message struct {
	// Headers is nil where they were not recorded.
	Headers map[string]string `json:"headers"`
	// Body is JSON, or a JSON string that holds some other text. See Bytes.
	Body json.RawMessage `json:"body"`
	// Frames replace Body in a Connect stream.
	Frames []Frame `json:"frames"`
}

// Frame is a frame of a Connect stream.
type Frame struct {
	Flag byte            `json:"flag"`
	JSON json.RawMessage `json:"json"`
}

// Request is a recorded request.
type Request struct {
	Method string `json:"method"`
	// Path is escaped as it was sent.
	Path  string `json:"path"`
	Query string `json:"query"`
	Message
}

// Response is a recorded reply. As an http.Handler it sends itself.
type Response struct {
	Status int `json:"status"`
	Message
}

// Recordings returns every recording, in order of name.
func Recordings(t testing.TB) []Recording {
	t.Helper()
	entries, err := recordingFiles.ReadDir(recordingsDir)
	if err != nil {
		t.Fatal(err)
	}
	var recordings []Recording
	for _, entry := range entries {
		recordings = append(recordings, Load(t, strings.TrimSuffix(entry.Name(), ".json")))
	}
	return recordings
}

// Load returns one recording, such as "template-build".
func Load(t testing.TB, name string) Recording {
	t.Helper()
	var recording Recording
	content, err := recordingFiles.ReadFile(recordingsDir + "/" + name + ".json")
	if err == nil {
		err = json.Unmarshal(content, &recording)
	}
	if err != nil {
		t.Fatalf("loading the recording %s: %v", name, err)
	}
	recording.Name = name
	for i := range recording.Exchanges {
		if r := &recording.Exchanges[i].Request; r.Query == "" {
			r.Path, r.Query, _ = strings.Cut(r.Path, "?")
		}
	}
	return recording
}

// Bytes returns the body as it was on the wire.
func (m Message) Bytes() []byte {
	var wire []byte
	for _, frame := range m.Frames {
		wire = binary.BigEndian.AppendUint32(append(wire, frame.Flag), uint32(len(frame.JSON)))
		wire = append(wire, frame.JSON...)
	}
	if len(m.Body) == 0 {
		return wire
	}
	var text string // Stays empty for null.
	if json.Unmarshal(m.Body, &text) == nil {
		return []byte(text)
	}
	return m.Body
}

// Header returns the headers. Where none were recorded, a body is taken for JSON.
func (m Message) Header() http.Header {
	header := http.Header{}
	for name, value := range m.Headers {
		header.Set(name, value)
	}
	if m.Headers == nil && len(m.Bytes()) > 0 {
		header.Set("Content-Type", "application/json")
	}
	return header
}

// HTTP returns the request as a handler on localhost would receive it.
func (r Request) HTTP() *http.Request {
	request := httptest.NewRequest(r.Method, "http://localhost"+r.Path+"?"+r.Query, bytes.NewReader(r.Bytes()))
	request.Header = r.Header()
	return request
}

// Bytes returns the body as it was on the wire. A null is the JSON value when
// the reply has that content type, and otherwise no body.
func (r Response) Bytes() []byte {
	if string(r.Body) == "null" && strings.HasPrefix(r.Headers["Content-Type"], "application/json") {
		return r.Body
	}
	return r.Message.Bytes()
}

func (r Response) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	maps.Copy(w.Header(), r.Header())
	w.WriteHeader(r.Status)
	_, _ = w.Write(r.Bytes()) // A caller that has gone needs no reply.
}
