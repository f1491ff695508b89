package simulator

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/container"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

// The builder's own commands. Each runs in root's login shell, inside the container.
var (
	//go:embed shell/provision.sh
	provisionScript string
	//go:embed shell/accounts.sh
	accountFunctions string
	//go:embed shell/workdir.sh
	workdirScript string
	//go:embed shell/copy.sh
	copyScript string
	//go:embed shell/configure.sh
	configureScript string
	//go:embed shell/certificates.sh
	certificatesScript string
)

// assign pastes a value between double quotes, unescaped, as E2B's builder does.
func assign(name, value string) string { return name + `="` + value + "\"\n" }

func (e *executor) apply(ctx context.Context, step Step) error {
	switch kind := strings.ToUpper(step.Type); kind {
	case "RUN":
		return e.run(ctx, step.Args)
	case "ENV", "ARG":
		return e.setEnv(ctx, step.Args)
	case "WORKDIR":
		return e.setWorkdir(ctx, step.Args)
	case "USER":
		return e.setUser(ctx, step.Args)
	case "COPY", "ADD":
		return e.copy(ctx, step)
	default:
		return fmt.Errorf("command type %s is not implemented", kind)
	}
}

func (e *executor) run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New("RUN requires command argument")
	}
	run := e.inContext(args[0], e.user)
	if len(args) > 1 {
		run.User = args[1]
	}
	e.emit(buildEvent{run: &run})
	if err := e.runLogged(ctx, run); err != nil {
		return e.commandFailed(run.Command, err)
	}
	return nil
}

func (e *executor) setEnv(ctx context.Context, args []string) error {
	if err := guest.CheckEnvArgs(args); err != nil {
		return err
	}
	env := map[string]string{}
	maps.Copy(env, e.env)
	for pair := range slices.Chunk(args, 2) {
		output, err := e.capture(ctx, Run{Command: `printf %s "` + guest.EscapeEnv(pair[1]) + `"`, User: "root"})
		if err != nil {
			return fmt.Errorf("failed to evaluate environment variable %s: %w", pair[0], err)
		}
		env[pair[0]] = output.stdout
	}
	e.env = env
	return nil
}

func (e *executor) setWorkdir(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New("WORKDIR requires a path argument")
	}
	dir := args[0]
	if !path.IsAbs(dir) {
		dir = path.Join("/", e.workdir, dir)
	}
	if _, err := e.capture(ctx, e.asRoot(assign("dir", dir)+assign("account", e.user)+workdirScript)); err != nil {
		return fmt.Errorf("failed to create workdir: %w", err)
	}
	output, err := e.capture(ctx, Run{Command: `cd "` + dir + `" && pwd`, User: "root"})
	switch {
	case output.stderr != "":
		return fmt.Errorf("error getting absolute path of workdir: %s", output.stderr)
	case err != nil:
		return fmt.Errorf("failed to save workdir %s: %w", dir, err)
	}
	e.workdir = output.lastLine()
	return nil
}

// lastLine stands for the last piece of output to arrive, which is all that E2B keeps.
func (o commandOutput) lastLine() string {
	text := strings.TrimSpace(o.stdout)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func (e *executor) setUser(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New("USER requires a username argument")
	}
	script := accountFunctions + "ensure_account " + args[0]
	if len(args) > 1 && args[1] == "true" {
		script += " && grant_sudo " + args[0]
	}
	if _, err := e.capture(ctx, e.asRoot(script)); err != nil {
		return fmt.Errorf("failed to create user: %w", err)
	}
	output, err := e.capture(ctx, Run{Command: `printf "` + args[0] + `"`, User: "root"})
	e.user = output.lastLine()
	return err
}

func (e *executor) copy(ctx context.Context, step Step) error {
	if len(step.Args) < 2 {
		return errors.New("COPY requires a local path and a container path argument")
	}
	upload, err := e.uploadFor(step)
	if err != nil || e.server.config.SkipUnpacking {
		return err
	}
	archive, err := os.Open(upload.path)
	if err != nil {
		return err
	}
	defer archive.Close()
	staging := "/tmp/" + *step.FilesHash
	if err := e.container.WriteFile(staging+".tar", container.Account{}, archive); err != nil {
		return fmt.Errorf("failed to copy layer tar data to sandbox: %w", err)
	}
	unpack := fmt.Sprintf(`mkdir -p "%[1]s/unpack" && tar -xzf "%[1]s.tar" -C "%[1]s/unpack"`, staging)
	if _, err := e.capture(ctx, e.inContext(unpack, "root")); err != nil {
		return fmt.Errorf("failed to extract files: %w", err)
	}

	args := slices.Concat(step.Args, []string{"", ""})
	owner := cmp.Or(args[2], e.user)
	if !strings.Contains(owner, ":") {
		owner += ":" + owner
	}
	workdir := e.workdir
	if workdir == "" {
		account, _ := e.container.Account(e.user) // An unknown user has no home to start from.
		workdir = account.Home
	}
	move := assign("from", path.Join(staging, "unpack", guest.BeforeGlob(args[0]))) + assign("to", args[1]) +
		assign("owner", owner) + assign("mode", args[3]) + assign("workdir", workdir) + copyScript
	if _, err := e.capture(ctx, e.inContext(move, "root")); err != nil {
		return fmt.Errorf("failed to move files in sandbox: %w", err)
	}
	return nil
}
