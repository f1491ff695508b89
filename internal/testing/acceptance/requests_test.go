package acceptance_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/hashicorp/go-retryablehttp"
)

// The calls in this file are those that the provider has no use for, so its client does not offer them.

// listNames reads every page of a list of named objects.
func (s *server) listNames(ctx context.Context, path string, headers map[string]string) ([]object, error) {
	var all []object
	for query := ""; ; {
		var page []struct{ ID, SecretID, Name string }
		replyHeader, err := s.call(ctx, http.MethodGet, path+query, headers, nil, &page)
		if err != nil {
			return nil, err
		}
		for _, item := range page {
			all = append(all, object{cmp.Or(item.ID, item.SecretID), item.Name})
		}
		token := replyHeader.Get("X-Next-Token")
		if token == "" {
			return all, nil
		}
		query = "?nextToken=" + url.QueryEscape(token)
	}
}

// startSandbox starts a sandbox as an application would, without the provider's own metadata.
func (s *server) startSandbox(ctx context.Context, name string) (id string, err error) {
	body := fmt.Appendf(nil, `{"templateID": "base", "timeout": 600, "secure": true, "metadata": {%q: %q}}`, prefix, name)
	headers := map[string]string{"X-API-Key": s.config.APIKey, "Content-Type": "application/json"}
	var started struct{ SandboxID string }
	_, err = s.call(ctx, http.MethodPost, "/sandboxes", headers, body, &started)
	return started.SandboxID, err
}

func (s *server) call(ctx context.Context, method, path string, headers map[string]string, body []byte, reply any) (http.Header, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, method, s.config.API()+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	client := retryablehttp.NewClient()
	client.Logger = nil
	// Only a refused call is repeated, since any other may have started a sandbox.
	client.CheckRetry = func(_ context.Context, response *http.Response, err error) (bool, error) {
		return err == nil && response.StatusCode == http.StatusTooManyRequests, nil
	}
	// Go would send the credentials along a redirect.
	client.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s answered %d: %.200s", method, path, response.StatusCode, text)
	}
	return response.Header, json.Unmarshal(text, reply)
}
