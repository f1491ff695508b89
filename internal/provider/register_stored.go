package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

var (
	storedResources   = []func() resource.Resource{}
	storedDataSources = []func() datasource.DataSource{}
)
