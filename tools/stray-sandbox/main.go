// Command stray-sandbox plays, for the demo, application code that forgets its allowlist.
// It calls the simulator that E2B_API_URL names, with E2B_API_KEY.
//
//	stray-sandbox start TEMPLATE   starts a sandbox with open internet and prints its ID
//	stray-sandbox egress ID        prints the sandbox's allow and deny lists
//	stray-sandbox kill ID
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"strings"
)

const newSandbox = `{"templateID": %q, "timeout": 3600, "secure": true, "metadata": {"owner": "forestry"}, "network": {"allowPublicTraffic": false}}`

type sandbox struct {
	ID      string `json:"sandboxID"`
	Network struct{ AllowOut, DenyOut []string }
}

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "stray-sandbox:", err)
		os.Exit(1)
	}
}

func run(args []string, stdout io.Writer) error {
	usage := errors.New("use start TEMPLATE, egress ID or kill ID")
	if len(args) != 2 {
		return usage
	}
	switch args[0] {
	case "start":
		started, err := call(http.MethodPost, "/sandboxes", fmt.Sprintf(newSandbox, args[1]))
		if err == nil {
			fmt.Fprintln(stdout, started.ID)
		}
		return err
	case "egress":
		read, err := call(http.MethodGet, "/sandboxes/"+args[1], "")
		if err == nil {
			fmt.Fprintf(stdout, "allowOut %v, denyOut %v\n", read.Network.AllowOut, read.Network.DenyOut)
		}
		return err
	case "kill":
		_, err := call(http.MethodDelete, "/sandboxes/"+args[1], "")
		return err
	}
	return usage
}

func call(method, path, body string) (reply sandbox, err error) {
	req, err := http.NewRequest(method, os.Getenv("E2B_API_URL")+path, strings.NewReader(body))
	if err != nil {
		return reply, err
	}
	if address, err := netip.ParseAddr(req.URL.Hostname()); err != nil || !address.IsLoopback() {
		return reply, errors.New("E2B_API_URL must name a simulator on a loopback address")
	}
	req.Header.Set("X-API-Key", os.Getenv("E2B_API_KEY"))
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return reply, err
	}
	defer resp.Body.Close()

	text, err := io.ReadAll(resp.Body)
	switch {
	case resp.StatusCode/100 != 2:
		err = fmt.Errorf("%s %s answered %d: %s", method, path, resp.StatusCode, text)
	case len(text) > 0:
		err = json.Unmarshal(text, &reply)
	}
	return reply, err
}
