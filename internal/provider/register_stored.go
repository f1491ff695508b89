package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

var (
	storedResources = []func() resource.Resource{
		newAPIKeyResource,
		newSecretResource,
		newSnapshotResource,
		newTemplateTagResource,
		newVolumeResource,
		newWebhookResource,
	}
	storedDataSources = []func() datasource.DataSource{
		newSnapshotsDataSource,
		newVolumesDataSource,
	}
)
