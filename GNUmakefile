# CLI is the terraform or tofu to run. By default it comes from PATH, or is installed under .tools.
CLI ?= $(or $(shell tools/install cli),$(error could not find or install terraform or tofu))
VERSION ?= 0.1.0
TESTFLAGS ?=
PACKAGES ?= ./...

export CHECKPOINT_DISABLE = 1

.PHONY: build demo test testacc sweep lint

build:
	go build -ldflags '-X main.version=$(VERSION)' .

demo:
	tools/demo '$(CLI)'

# Without TF_ACC, each test serves its own simulator and drops every E2B_ setting that names an account.
test:
	TF_ACC= TF_ACC_TERRAFORM_PATH='$(CLI)' go test -timeout 60m $(TESTFLAGS) $(PACKAGES)

testacc:
	TF_ACC=1 TF_ACC_TERRAFORM_PATH='$(CLI)' go test -count 1 -timeout 120m -run '^TestAcc' -v $(TESTFLAGS) ./internal/acceptance

sweep:
	TF_ACC=1 go test -count 1 -v ./internal/acceptance -sweep=all

lint:
	"$$(tools/install golangci-lint)" run ./...
