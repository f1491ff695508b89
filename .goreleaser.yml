# The file names are the ones that the Terraform and OpenTofu registries require.
version: 2
project_name: terraform-provider-e2b

builds:
  - binary: "{{ .ProjectName }}_v{{ .Version }}"
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]

checksum:
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  algorithm: sha256
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

signs:
  - artifacts: checksum
    cmd: tools/sign-checksums
    args: ["${artifact}", "${signature}", "{{ if .IsSnapshot }}snapshot{{ else }}release{{ end }}"]

# Without a pre-release suffix, which `init` would pass over.
snapshot:
  version_template: "{{ incminor .Version }}"

release:
  github: { owner: e2b-tf, name: terraform-provider-e2b }
  extra_files: *manifest
