package templates

import (
	"errors"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/builder"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

var validTemplateName = core.StringCheck{Subject: "template name", Check: e2b.CheckTemplateName}

var validUserTag = core.StringCheck{Subject: "tag", Check: func(tag string) error {
	if builder.IsOwnTag(tag) {
		return errors.New("the provider keeps this tag for itself. Choose another")
	}
	return e2b.CheckTagSpelling(tag)
}}
