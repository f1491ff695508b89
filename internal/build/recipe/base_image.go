package recipe

import "cmp"

// BaseImage returns the name of the image that the template starts from, or "" if there is none. It may be
// Unknown. It reads no file but the Dockerfile, and leaves it to Compile to report errors.
func BaseImage(spec Spec) string {
	spec = spec.withOneBase()
	switch {
	case spec.DockerfilePath == "" && spec.DockerfileContent == "":
		return spec.FromImage
	case IsUnknown(spec.DockerfilePath) || IsUnknown(spec.DockerfileContent) || IsUnknown(spec.Target):
		return Unknown
	}
	parsed, err := parseDockerfile(spec)
	if err != nil {
		return ""
	}
	top := &Recipe{}
	d := newCompiler(&session{spec: spec, top: top}, top).startDockerfile(parsed)
	target, err := d.selectTarget()
	if err != nil {
		return ""
	}
	_, base, err := d.chainTo(target)
	if err != nil {
		return ""
	}
	return base.value
}

// startDockerfile returns the compiler of the target's chain of stages.
func (c *compiler) startDockerfile(parsed *parsedDockerfile) *dockerfile {
	parsed.declaredGlobals, parsed.compiled = map[string]bool{}, map[int]*Recipe{}
	return newDockerfile(c, parsed)
}

// selectTarget returns the index of the stage to build, and resolves the global ARGs, which can name it.
func (d *dockerfile) selectTarget() (int, error) {
	target, err := d.targetIndex()
	if err == nil {
		d.resolveGlobals(cmp.Or(d.spec.Target, d.stages[target].name, "default"))
	}
	return target, err
}
