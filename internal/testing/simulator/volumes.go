package simulator

import (
	"net/http"

	"github.com/google/uuid"
)

// VolumeToken starts every volume's token, for tests to search for.
const VolumeToken = "simulated.volume-token."

// Volume is a stored volume.
type Volume struct {
	ID   string `json:"volumeID"`
	Name string `json:"name"`
}

// Volumes returns the team's volumes, oldest first.
func (s *Server) Volumes() []Volume {
	defer s.enter()()
	return convert(s.own.volumes, func(v *Volume) Volume { return *v })
}

// reply carries a token that is new on every read.
func (v *Volume) reply(status int) *reply {
	return jsonReply(status, struct {
		Volume
		Token string `json:"token"`
	}{*v, VolumeToken + randomHex(16)})
}

func (t *team) volumeByName(name string) *Volume {
	return find(t.volumes, func(v *Volume) bool { return v.Name == name })
}

func (s *Server) createVolume(c *call) (*reply, error) {
	request, err := decode[struct {
		Name string `json:"name" check:"required,pattern=^[a-zA-Z0-9_-]+$"`
	}](c, "NewVolume")
	switch {
	case err != nil:
		return nil, err
	case s.config.Features.NoVolumes:
		return nil, fail(http.StatusForbidden, "use of volumes is not enabled")
	case c.team.volumeByName(request.Name) != nil:
		return nil, badRequest("Volume with name '%s' already exists", request.Name)
	}
	v := &Volume{ID: uuid.NewString(), Name: request.Name}
	c.team.volumes = append(c.team.volumes, v)
	return v.reply(http.StatusCreated), nil
}

func (s *Server) listVolumes(c *call) (*reply, error) {
	return jsonReply(http.StatusOK, append([]*Volume{}, c.team.volumes...)), nil
}

func volumeInPath(c *call) (*Volume, error) {
	id := c.PathValue("volumeID")
	if !isUUID(id) {
		return nil, badRequest("Invalid volume ID")
	}
	if v := find(c.team.volumes, func(v *Volume) bool { return v.ID == id }); v != nil {
		return v, nil
	}
	return nil, fail(http.StatusNotFound, "Volume not found")
}

func (s *Server) getVolume(c *call) (*reply, error) {
	v, err := volumeInPath(c)
	if err != nil {
		return nil, err
	}
	return v.reply(http.StatusOK), nil
}

// deleteVolume does not ask whether the volume is mounted.
func (s *Server) deleteVolume(c *call) (*reply, error) {
	v, err := volumeInPath(c)
	if err != nil {
		return nil, err
	}
	c.team.volumes = without(c.team.volumes, v)
	return emptyReply(http.StatusNoContent), nil
}
