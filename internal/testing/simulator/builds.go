package simulator

import (
	"net/http"
	"time"

	"github.com/google/uuid"
)

// BuildStatus is the state of a build.
type BuildStatus string

// The states of a build.
const (
	Waiting  BuildStatus = "waiting"
	Building BuildStatus = "building"
	Ready    BuildStatus = "ready"
	Failed   BuildStatus = "error"
)

const (
	envdVersion       = "0.6.13"
	imageSizeMB       = 1024
	defaultFreeDiskMB = 512
)

type size struct {
	cpuCount, memoryMB int
	minFreeDiskMB      *int
}

func (z size) diskSizeMB() int { return imageSizeMB + valueOr(z.minFreeDiskMB, defaultFreeDiskMB) }

type build struct {
	id       string
	template *template
	size
	status  BuildStatus
	failure failure

	request  *BuildRequest // nil until started
	progress *progress     // nil unless building
	logs     []logEntry
	runs     []Run
	stepsRun []int
	result   result

	createdAt, finishedAt time.Time
}

// failure says why a build failed, and at which step if at any.
type failure struct{ step, message string }

func (b *build) position() position { return position{b.createdAt, b.id} }

func (b *build) isActive() bool { return b.status == Waiting || b.status == Building }

func (b *build) finish(at time.Time, f failure) {
	b.stopBuilder()
	b.status, b.failure, b.finishedAt, b.progress = Ready, f, stored(at), nil
	if f.message != "" {
		b.status = Failed
	}
}

func (s *Server) addBuild(t *template, tags []string, z size) *build {
	b := &build{id: uuid.NewString(), template: t, size: z, status: Waiting, createdAt: stored(s.clock.now())}
	t.builds = append(t.builds, b)
	s.builds[b.id] = b
	s.assign(b, tags)
	return b
}

func (s *Server) addReadyBuild(t *template, tags []string, z size, r result) *build {
	b := s.addBuild(t, tags, z)
	b.result = r
	b.finish(b.createdAt, failure{})
	return b
}

type buildBody struct {
	BuildID     string      `json:"buildID"`
	Status      BuildStatus `json:"status"`
	CPUCount    int         `json:"cpuCount"`
	MemoryMB    int         `json:"memoryMB"`
	DiskSizeMB  int         `json:"diskSizeMB,omitzero"`
	EnvdVersion string      `json:"envdVersion,omitzero"`
	CreatedAt   time.Time   `json:"createdAt"`
	UpdatedAt   time.Time   `json:"updatedAt"`
	FinishedAt  time.Time   `json:"finishedAt,omitzero"`
}

func (b *build) body() buildBody {
	body := buildBody{
		BuildID: b.id, Status: b.status, CPUCount: b.cpuCount, MemoryMB: b.memoryMB,
		CreatedAt: b.createdAt, UpdatedAt: b.createdAt, FinishedAt: b.finishedAt,
	}
	if b.status == Ready {
		body.DiskSizeMB, body.EnvdVersion = b.diskSizeMB(), envdVersion
	}
	return body
}

type newBuildRequest struct {
	Name          *string  `json:"name" check:"maxlen=128"`
	Alias         *string  `json:"alias" check:"maxlen=128"`
	Tags          []string `json:"tags"`
	CPUCount      *int     `json:"cpuCount" check:"min=1"`
	MemoryMB      *int     `json:"memoryMB" check:"min=128"`
	MinFreeDiskMB *int     `json:"minFreeDiskMb" check:"cloud,min=0"`
}

// requestBuild makes a waiting build, tagged at once. It silently reuses a template
// that already has the name.
func (s *Server) requestBuild(c *call) (*reply, error) {
	request, err := decode[newBuildRequest](c, "TemplateBuildRequestV3")
	if err != nil {
		return nil, err
	}
	n, tags, err := request.nameAndTags(c.team)
	if err != nil {
		return nil, err
	}
	t := s.templateByName(n)
	if err := s.checkBuildQuota(c.team, t, tags); err != nil {
		return nil, err
	}
	z := size{valueOr(request.CPUCount, 2), valueOr(request.MemoryMB, 1024), request.MinFreeDiskMB}
	switch err := z.check(c.team.limits); {
	case err != nil:
		return nil, err
	case s.templateByID(n.name) != nil:
		return nil, fail(http.StatusConflict, "Alias '%s' is already used", n.name)
	case t == nil:
		t = s.addTemplate(c.team, n.name)
	case t.createdAt.After(c.arrived):
		// Another first request for the name overtook this one.
		return nil, fail(http.StatusForbidden, "Alias '%s' already used", n.name)
	}

	for _, earlier := range s.active {
		if earlier.status == Waiting && earlier.overlaps(t, tags) {
			earlier.finish(s.clock.now(), failure{message: "The build was canceled because it was superseded by a newer one."})
		}
	}
	b := s.addBuild(t, tags, z)
	s.active, t.updatedAt = append(s.active, b), b.createdAt
	return jsonReply(http.StatusAccepted, struct {
		TemplateID string   `json:"templateID"`
		BuildID    string   `json:"buildID"`
		Names      []string `json:"names"`
		Aliases    []string `json:"aliases"`
		Tags       []string `json:"tags"`
		Public     bool     `json:"public"`
	}{t.id, b.id, []string{n.String()}, []string{n.name}, reordered(tags), t.public}), nil
}

func (request newBuildRequest) nameAndTags(caller *team) (name, []string, error) {
	if request.Name == nil && request.Alias == nil {
		return name{}, nil, badRequest("Name is required")
	}
	r, err := caller.parseOwnReference(valueOr(request.Name, valueOr(request.Alias, "")), "Invalid name")
	if err != nil {
		return name{}, nil, err
	}
	tags := request.Tags
	if r.tag != "" || len(tags) == 0 {
		tags = append([]string{r.tagOrDefault()}, tags...)
	}
	tags, err = parseTags(tags)
	return name{caller.slug, r.name.name}, tags, err
}

// checkBuildQuota counts waiting builds too, but not those that the new one supersedes.
func (s *Server) checkBuildQuota(caller *team, t *template, tags []string) error {
	counted := filter(s.active, func(b *build) bool {
		return b.template.team == caller && !b.overlaps(t, tags) && !b.isCancelled()
	})
	if len(counted) < caller.limits.Builds {
		return nil
	}
	return fail(http.StatusTooManyRequests, "you have reached the maximum number of concurrent template builds (%d). "+
		"Please wait for existing builds to complete or contact support if you need more concurrent builds.", caller.limits.Builds)
}

func (z size) check(limits Limits) error {
	const advice = " (if you need to increase this limit, please contact support)"
	switch {
	case z.cpuCount > 32:
		return badRequest("CPU count must be at most 32")
	case z.cpuCount != 1 && z.cpuCount%2 != 0:
		return badRequest("CPU count must be 1 or an even number")
	case z.cpuCount > limits.CPUCount:
		return badRequest("CPU count can't be higher than %d"+advice, limits.CPUCount)
	case z.memoryMB%2 != 0:
		return badRequest("Memory must be divisible by 2")
	case z.memoryMB > limits.MemoryMB:
		return badRequest("Memory can't be higher than %d MiB"+advice, limits.MemoryMB)
	case valueOr(z.minFreeDiskMB, 0) > limits.FreeDiskMB:
		return badRequest("Minimum free disk can't be higher than %d MiB"+advice, limits.FreeDiskMB)
	}
	return nil
}
