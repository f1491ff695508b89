package e2b

import "strings"

// TemplateRef is a parsed template reference: [team/]name[:tag|:buildID].
type TemplateRef struct {
	// Template is the reference without its tag, which is the form that the template routes take.
	Template string
	// Team is the team's prefix, or "" if there is none.
	Team string
	// Name is the template's name or ID alone.
	Name string
	// Tag is a tag or a build ID.
	Tag string
	// HasTag is true if there is a colon, even with nothing after it.
	HasTag bool
}

// ParseTemplateRef splits a reference into its parts. It checks nothing and keeps the letter case.
func ParseTemplateRef(reference string) TemplateRef {
	var ref TemplateRef
	ref.Template, ref.Tag, ref.HasTag = strings.Cut(reference, ":")
	ref.Name = ref.Template
	if slash := strings.LastIndexByte(ref.Template, '/'); slash >= 0 {
		ref.Team, ref.Name = ref.Template[:slash], ref.Template[slash+1:]
	}
	return ref
}

// Reference joins a template and a tag or a build ID into the reference that launches that build.
func Reference(template, tagOrBuildID string) string { return template + ":" + tagOrBuildID }
