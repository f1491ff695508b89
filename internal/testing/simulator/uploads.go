package simulator

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// UploadSignature starts the signature of every upload URL, for tests to search for.
const UploadSignature = "simulated-upload-signature-"

const (
	uploadURLLifetime = 30 * time.Minute
	blobTypeHeader    = "x-ms-blob-type"
	blobType          = "BlockBlob"
)

var errInvalidFilesHash = badRequest("Invalid files hash")

type storedUpload struct {
	path string
	size int64
}

// Uploads returns the size of each archive that the team has stored, by files hash.
func (s *Server) Uploads() map[string]int64 {
	defer s.enter()()
	sizes := map[string]int64{}
	for hash, upload := range s.own.uploads {
		sizes[hash] = upload.size
	}
	return sizes
}

// uploadURL answers 201, with a URL even when the archive is present.
func (s *Server) uploadURL(c *call) (*reply, error) {
	hash, t := c.PathValue("hash"), s.templateByID(c.PathValue("templateID"))
	switch {
	case !validFilesHash.MatchString(hash):
		return nil, errInvalidFilesHash
	case t == nil || t.team != c.team:
		return nil, errNoRows
	}
	expires := strconv.FormatInt(s.clock.now().Add(uploadURLLifetime).Unix(), 10)
	query := url.Values{"expires": {expires}, "signature": {signUpload(c.team.id, hash, expires)}}
	_, present := c.team.uploads[hash]
	body := struct {
		Present bool              `json:"present"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers,omitempty"`
	}{Present: present, URL: uploadBase(c) + "/upload/" + c.team.id + "/" + hash + "?" + query.Encode()}
	if s.cloud() {
		body.Headers = map[string]string{blobTypeHeader: blobType}
	}
	return jsonReply(http.StatusCreated, body), nil
}

func uploadBase(c *call) string {
	scheme, prefix := "http", ""
	if c.TLS != nil {
		scheme = "https"
	}
	// http.StripPrefix leaves the whole path in RequestURI.
	if original, err := url.ParseRequestURI(c.RequestURI); err == nil {
		prefix = strings.TrimSuffix(original.EscapedPath(), c.URL.EscapedPath())
	}
	return scheme + "://" + c.Host + prefix
}

func signUpload(teamID, hash, expires string) string {
	return fmt.Sprintf("%s%.12x", UploadSignature, sha256.Sum256([]byte(teamID+hash+expires)))
}

// upload is the object store. It never checks the content against the hash.
func (s *Server) upload(c *call) (*reply, error) {
	if refusal := s.checkUpload(c); refusal != nil {
		return refusal, nil
	}
	upload, err := s.receive(c.Body)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return storeError(http.StatusBadRequest, "IncompleteBody", "The body is shorter than Content-Length."), nil
	}
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.teamByID(c.PathValue("teamID")).uploads[c.PathValue("hash")] = upload
	return emptyReply(http.StatusOK), nil
}

func (s *Server) checkUpload(c *call) *reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	query, teamID := c.URL.Query(), c.PathValue("teamID")
	expires, _ := strconv.ParseInt(query.Get("expires"), 10, 64) // Junk fails the signature.
	switch {
	case c.ContentLength < 0:
		return storeError(http.StatusNotImplemented, "NotImplemented", "Transfer-Encoding is not implemented.")
	case c.Header.Get("X-API-Key") != "", c.Header.Get("X-Admin-Token") != "", c.Header.Get("Authorization") != "":
		return storeError(http.StatusBadRequest, "InvalidArgument", "A signed URL takes no other credentials.")
	case c.Header.Get("Content-Type") != "":
		return storeError(http.StatusForbidden, "SignatureDoesNotMatch", "The URL was signed without a Content-Type.")
	case s.teamByID(teamID) == nil, query.Get("signature") != signUpload(teamID, c.PathValue("hash"), query.Get("expires")):
		return storeError(http.StatusForbidden, "SignatureDoesNotMatch", "The signature does not match the request.")
	case s.clock.now().Unix() > expires:
		return storeError(http.StatusForbidden, "AccessDenied", "Request has expired.")
	case s.cloud() && c.Header.Get(blobTypeHeader) != blobType:
		return storeError(http.StatusBadRequest, "MissingRequiredHeader", blobTypeHeader+" is missing.")
	}
	return nil
}

func storeError(status int, code, message string) *reply {
	return textReply(status, "<Error><Code>"+code+"</Code><Message>"+message+"</Message></Error>").with("Content-Type", "application/xml")
}

// receive streams a body to a file of its own, so that a build that is reading
// an earlier upload of the same hash is not disturbed.
func (s *Server) receive(body io.Reader) (storedUpload, error) {
	if s.config.SkipUnpacking {
		size, err := io.Copy(io.Discard, body)
		return storedUpload{size: size}, err
	}
	file, err := s.createUploadFile()
	if err != nil {
		return storedUpload{}, err
	}
	size, err := io.Copy(file, body)
	if err = errors.Join(err, file.Close()); err != nil {
		return storedUpload{}, errors.Join(err, os.Remove(file.Name()))
	}
	return storedUpload{file.Name(), size}, nil
}

func (s *Server) createUploadFile() (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed() {
		return nil, errors.New("the simulator is closed")
	}
	if s.uploadDir == "" {
		dir, err := os.MkdirTemp("", "e2b-sim-")
		if err != nil {
			return nil, err
		}
		s.uploadDir = dir
	}
	return os.CreateTemp(s.uploadDir, "*.tar.gz")
}
