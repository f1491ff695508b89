package e2b

import "testing"

func TestParseTemplateRef(t *testing.T) {
	const buildID = "0b0e7a52-5a3c-4c0e-9d57-0d4f0c1f6f11"
	for reference, want := range map[string]TemplateRef{
		"":                   {},
		"analyst":            {Template: "analyst", Name: "analyst"},
		"acme/analyst":       {Template: "acme/analyst", Team: "acme", Name: "analyst"},
		"Acme/Analyst:V1":    {Template: "Acme/Analyst", Team: "Acme", Name: "Analyst", Tag: "V1", HasTag: true},
		"analyst:" + buildID: {Template: "analyst", Name: "analyst", Tag: buildID, HasTag: true},
		"analyst:":           {Template: "analyst", Name: "analyst", HasTag: true},
		":v1":                {Tag: "v1", HasTag: true},
		"/analyst":           {Template: "/analyst", Name: "analyst"},
		"analyst:a/b:c":      {Template: "analyst", Name: "analyst", Tag: "a/b:c", HasTag: true},
	} {
		if got := ParseTemplateRef(reference); got != want {
			t.Errorf("ParseTemplateRef(%q) = %+v, want %+v", reference, got, want)
		}
	}
}
