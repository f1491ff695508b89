package recipe

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// builderPlatform matches the spellings of linux/amd64.
var builderPlatform = regexp.MustCompile(`(?i)^(linux|(linux/)?(amd64|x86[_-]64)(/v[1-3])?)$`)

// chainTo returns the indexes of the stages that lead from an image to the given stage, and that image.
// Like Docker, it does not look inside the other stages.
func (d *dockerfile) chainTo(index int) (chain []int, image word, err error) {
	for index >= 0 {
		chain, d.current = append(chain, index), index
		if image, err = d.baseOf(d.stages[index]); err != nil {
			break
		}
		if IsUnknown(image.value) && len(stageNames(d.stages[:index])) > 0 {
			d.skipUnknownPart() // it may name one of those stages
		}
		index = lastStageNamed(d.stages[:index], image.value)
	}
	slices.Reverse(chain)
	return chain, image, err
}

func (d *dockerfile) targetIndex() (int, error) {
	if d.spec.Target == "" {
		return len(d.stages) - 1, nil
	}
	if index := lastStageNamed(d.stages, d.spec.Target); index >= 0 {
		return index, nil
	}
	return 0, Origin{Attribute: "target"}.problem("Target stage not found", "%s has no stage %q. Its named stages: %s.",
		d.file, d.spec.Target, listStages(d.stages))
}

func stageNames(stages []stage) (names []string) {
	for _, stage := range stages {
		if stage.name != "" {
			names = append(names, stage.name)
		}
	}
	return names
}

func listStages(stages []stage) string {
	return cmp.Or(strings.Join(stageNames(stages), ", "), "none")
}

func (f *parsedDockerfile) stageName(index int) string {
	return cmp.Or(f.stages[index].name, strconv.Itoa(index))
}

// lastStageNamed returns an index, or -1. The case of the name does not matter.
func lastStageNamed(stages []stage, name string) int {
	name = strings.ToLower(name)
	for i, stage := range slices.Backward(stages) {
		if name != "" && stage.name == name {
			return i
		}
	}
	return -1
}

// baseOf returns the image or stage that a FROM names.
func (d *dockerfile) baseOf(from stage) (base word, err error) {
	d.setOrigin("FROM", from.line)
	if from.line == 0 {
		return literal(from.base), nil // from_image has no variables
	}
	if from.platform != "" {
		platform, err := d.expandGlobal(from.platform)
		if err != nil {
			return word{}, err
		}
		if !builderPlatform.MatchString(platform) && !IsUnknown(platform) {
			return word{}, d.origin.problem("Unsupported platform", "E2B builds for linux/amd64 only. Remove --platform, or set it to that.")
		}
	}
	base = word{written: from.base, scope: d.globals}
	base.value, err = d.expandGlobal(from.base)
	return base, err
}
