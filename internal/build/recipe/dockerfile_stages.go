package recipe

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
)

// builderPlatform matches the spellings of linux/amd64.
var builderPlatform = regexp.MustCompile(`(?i)^(linux|(linux/)?(amd64|x86[_-]64)(/v[1-3])?)$`)

// selectStages sets the base image and returns the stages that lead from it to
// the target. Like Docker, it does not look inside the others.
func (d *dockerfile) selectStages() ([]instructions.Stage, error) {
	index, err := d.targetIndex()
	if err != nil {
		return nil, err
	}
	if err := d.resolveGlobals(cmp.Or(d.spec.Target, d.stages[index].Name, "default")); err != nil {
		return nil, err
	}
	var chain []instructions.Stage
	for {
		stage := d.stages[index]
		chain = append(chain, stage)
		base, err := d.baseOf(stage)
		if err != nil {
			return nil, err
		}
		if IsUnknown(base) && slices.ContainsFunc(d.stages[:index], func(earlier instructions.Stage) bool { return earlier.Name != "" }) {
			d.skipUnknownPart() // it may name one of those stages
		}
		index = lastStageNamed(d.stages[:index], base)
		if index < 0 {
			slices.Reverse(chain)
			return chain, d.setImage(base)
		}
	}
}

func (d *dockerfile) targetIndex() (int, error) {
	if d.spec.Target == "" {
		return len(d.stages) - 1, nil
	}
	if index := lastStageNamed(d.stages, strings.ToLower(d.spec.Target)); index >= 0 {
		return index, nil
	}
	var names []string
	for _, stage := range d.stages {
		if stage.Name != "" {
			names = append(names, stage.Name)
		}
	}
	return 0, Origin{Attribute: "target"}.problem("Target stage not found", "%s has no stage %q. Its named stages: %s.",
		d.file, d.spec.Target, cmp.Or(strings.Join(names, ", "), "none"))
}

func lastStageNamed(stages []instructions.Stage, name string) int {
	for i, stage := range slices.Backward(stages) {
		if name != "" && stage.Name == name {
			return i
		}
	}
	return -1
}

// baseOf returns the image or stage that a FROM names.
func (d *dockerfile) baseOf(stage instructions.Stage) (string, error) {
	d.setOrigin("FROM", stage.Location)
	if stage.Platform != "" {
		platform, err := d.expandGlobal(stage.Platform)
		if err != nil {
			return "", err
		}
		if !builderPlatform.MatchString(platform) && !IsUnknown(platform) {
			return "", d.origin.problem("Unsupported platform", "E2B builds for linux/amd64 only. Remove --platform, or set it to that.")
		}
	}
	return d.expandGlobal(stage.BaseName)
}
