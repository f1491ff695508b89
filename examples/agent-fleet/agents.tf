# Each agent has its own packages, its own folder under agents/, and its own allowlist of hosts.
locals {
  agents = {
    burn-analyst = {
      pip       = ["geopandas==1.0.1", "rasterio==1.4.3"]
      allow_out = ["*.usgs.gov", "www.mtbs.gov"]
      memory_mb = 4096
    }
    trail-assessor = {
      pip       = ["gpxpy==1.6.2", "shapely==2.0.6"]
      allow_out = ["apps.fs.usda.gov", "epqs.nationalmap.gov"]
      memory_mb = 2048
    }
    timber-cruiser = {
      pip       = ["pandas==2.2.3", "scipy==1.14.1"]
      allow_out = ["apps.fs.usda.gov"]
      memory_mb = 2048
    }
    nepa-advisor = {
      pip       = ["pypdf==5.1.0"]
      allow_out = ["www.ecfr.gov", "www.federalregister.gov"]
      memory_mb = 1024
    }
    cruising-assistant = {
      pip       = ["openpyxl==3.1.5"]
      allow_out = [] # an empty allowlist allows nothing
      memory_mb = 1024
    }
  }
}
