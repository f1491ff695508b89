package provider

import "github.com/hashicorp/terraform-plugin-framework/resource"

var teamResources = []func() resource.Resource{newTeamSettingsResource}
