package simulator

import (
	"net/http"
	"regexp"
	"slices"
)

var validFilesHash = regexp.MustCompile(`^[0-9a-f]{64}$`)

// BuildRequest is the body that starts a build.
type BuildRequest struct {
	FromImage         *string       `json:"fromImage"`
	FromTemplate      *string       `json:"fromTemplate"`
	FromImageRegistry *RegistryAuth `json:"fromImageRegistry"`
	Steps             []Step        `json:"steps"`
	Force             bool          `json:"force"`
	StartCmd          string        `json:"startCmd"`
	ReadyCmd          string        `json:"readyCmd"`
}

// Step is a step of a build.
type Step struct {
	Type      string   `json:"type" check:"required"`
	Args      []string `json:"args"`
	FilesHash *string  `json:"filesHash"`
	Force     bool     `json:"force"`
}

// RegistryAuth is the credentials for a base image. Type is "registry", "aws" or "gcp".
type RegistryAuth struct {
	Type               string `json:"type" check:"required"`
	Username           string `json:"username"`
	Password           string `json:"password"`
	AWSAccessKeyID     string `json:"awsAccessKeyId"`
	AWSSecretAccessKey string `json:"awsSecretAccessKey"`
	AWSRegion          string `json:"awsRegion"`
	ServiceAccountJSON string `json:"serviceAccountJson"`
}

// registryFields are the fields that each type of credentials needs.
var registryFields = map[string][]string{
	"registry": {"username", "password"},
	"aws":      {"awsAccessKeyId", "awsSecretAccessKey", "awsRegion"},
	"gcp":      {"serviceAccountJson"},
}

const startSchema = "TemplateBuildStartV2"

func (s *Server) startBuild(c *call) (*reply, error) {
	request, err := decodeBuildRequest(c)
	if err != nil {
		return nil, err
	}
	b, err := s.waitingBuild(c)
	if err != nil {
		return nil, err
	}
	problem := request.sourceProblem()
	if problem != "" && c.cloud {
		return nil, badRequest("%s", problem)
	}

	now := s.clock.now()
	for _, other := range s.active {
		if other.status == Building && other.overlaps(b.template, b.tags()) {
			other.progress.cancel(now)
		}
	}
	b.request = &request
	if problem != "" {
		b.finish(now, failure{message: "error when building env: failed to set template source: " + problem})
		return nil, fail(http.StatusInternalServerError, "Error when starting template build: failed to set template source: %s", problem)
	}
	s.started++
	if parent, err := s.parentBuild(c.team, request); err != nil {
		b.finish(now, failure{step: baseStep, message: err.Error()})
	} else {
		s.launchBuilder(b, parent, now)
	}
	return emptyReply(http.StatusAccepted), nil
}

func decodeBuildRequest(c *call) (BuildRequest, error) {
	request, err := decode[BuildRequest](c, startSchema)
	if err != nil {
		return request, err
	}
	if request.FromImageRegistry != nil {
		if err := checkRegistryFields(c); err != nil {
			return request, err
		}
	}
	badHash := func(step Step) bool { return step.FilesHash != nil && !validFilesHash.MatchString(*step.FilesHash) }
	if c.cloud && slices.ContainsFunc(request.Steps, badHash) {
		return request, errInvalidFilesHash
	}
	if c.cloud && (valueOr(request.FromImage, "-") == "" || valueOr(request.FromTemplate, "-") == "") {
		return request, schemaError(startSchema, "minimum string length is 1")
	}
	return request, nil
}

func checkRegistryFields(c *call) error {
	request, err := decode[struct {
		Registry map[string]string `json:"fromImageRegistry"`
	}](c, startSchema)
	if err != nil {
		return err
	}
	within := checker{}.at("fromImageRegistry")
	needed, known := registryFields[request.Registry["type"]]
	if !known {
		return schemaError(startSchema, within.complain(`discriminator property "type" has invalid value`))
	}
	for _, field := range needed {
		if _, ok := request.Registry[field]; !ok {
			cause := checker{}.at(field).complain(missingProperty(field))
			return schemaError(startSchema, within.complain("doesn't match schema due to: "+cause))
		}
	}
	return nil
}

func (s *Server) waitingBuild(c *call) (*build, error) {
	id := c.PathValue("buildID")
	b, t := s.builds[id], s.templateByID(c.PathValue("templateID"))
	switch {
	case !isUUID(id):
		return nil, badRequest("Invalid build ID: %s", id)
	case b == nil || b.template != t || !b.isAssigned():
		return nil, errNoRows
	case t.team != c.team:
		return nil, fail(http.StatusForbidden, "User does not have access to the template")
	case b.status != Waiting:
		return nil, badRequest("build is not in waiting state")
	}
	return b, nil
}

func (request BuildRequest) sourceProblem() string {
	switch {
	case valueOr(request.FromImage, "") != "" && valueOr(request.FromTemplate, "") != "":
		return "cannot specify both fromImage and fromTemplate"
	case request.FromImage == nil && valueOr(request.FromTemplate, "") == "":
		return "must specify either fromImage or fromTemplate"
	}
	return ""
}

// parentBuild returns the build that fromTemplate names now, or nil for an image.
func (s *Server) parentBuild(caller *team, request BuildRequest) (*build, error) {
	text := valueOr(request.FromTemplate, "")
	if text == "" {
		return nil, nil
	}
	r, err := parseReference(text, "invalid template reference")
	if err != nil {
		return nil, err
	}
	return s.resolveBuild(caller, r)
}
