package recipe

// Action is an instruction with Docker's meaning. Unlike one of E2B's own steps, it carries all that it
// depends on, so it inherits nothing from the steps before it. Exactly one field is set.
type Action struct {
	Run     *Run     `json:"run,omitempty"`
	Copy    *Copy    `json:"copy,omitempty"`
	Workdir *Workdir `json:"workdir,omitempty"`
}

// Run is a RUN instruction.
type Run struct {
	// Argv has the SHELL in front of a shell-form command.
	Argv []string `json:"argv"`
	// Script is a heredoc that starts with "#!". It is written to an executable file, whose path is added to Argv.
	Script string `json:"script,omitempty"`
	// Env is the whole environment: ENV, the ARGs in scope, and PATH. HOME comes from the account unless it is here.
	Env map[string]string `json:"env"`
	// User is as USER takes it: a name or a number, with an optional group after ":".
	User string `json:"user"`
	// Workdir is absolute. It is made if it is missing.
	Workdir string  `json:"workdir"`
	Mounts  []Mount `json:"mounts,omitempty"`
	// NoNetwork is --network=none.
	NoNetwork bool `json:"no_network,omitempty"`
}

// MountType is the type of a RUN --mount.
type MountType string

// The mounts that a build can make.
const (
	BindMount  MountType = "bind"
	CacheMount MountType = "cache"
	TmpfsMount MountType = "tmpfs"
)

// Mount is one --mount of a RUN. It leaves nothing in the template.
type Mount struct {
	Type MountType `json:"type"`
	// Target is absolute, except under a base template's working directory, which is not known.
	Target   string `json:"target"`
	ReadOnly bool   `json:"read_only,omitempty"`
	// Files is what a bind mount shows, or what a cache starts with.
	Files *Files `json:"files,omitempty"`
	// CacheID names a cache. RUNs of one stage that give the same ID share its content.
	CacheID string `json:"cache_id,omitempty"`
	// UID, GID and Mode are those of a new cache's directory.
	UID  uint32 `json:"uid,omitempty"`
	GID  uint32 `json:"gid,omitempty"`
	Mode uint32 `json:"mode,omitempty"`
}

// Copy is a COPY or ADD instruction.
type Copy struct {
	Files *Files `json:"files"`
	// Destination is absolute. It ends in "/" if the instruction named a directory.
	Destination string `json:"destination"`
	// Owner is --chown, whose names are looked up in the stage being built. If it is empty, the files keep the owners that they have in Files.
	Owner string `json:"owner,omitempty"`
	// DirectoryMode is for the directories that are made for Destination: Docker gives them an octal --chmod too. Empty is 0755.
	DirectoryMode string `json:"directory_mode,omitempty"`
}

// Workdir is a WORKDIR instruction: it makes the missing parts of Path, owned by User.
type Workdir struct {
	Path string `json:"path"`
	User string `json:"user"`
}
