package image

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awssigner "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// login is a template's registry_auth, with the one registry that may see it. The zero login is none.
type login struct {
	registry string
	auth     e2b.RegistryAuth
}

// WithAuth returns a client that also has a login for the registry of baseImage. auth may be nil.
func (c *Client) WithAuth(baseImage string, auth *e2b.RegistryAuth) *Client {
	derived := *c
	derived.login = login{}
	if ref, err := parseName(baseImage); err == nil && auth != nil {
		derived.login = login{registry: ref.Context().RegistryStr(), auth: *auth}
	}
	return &derived
}

func (c *Client) loginFor(ref name.Reference) login {
	if c.login.registry == ref.Context().RegistryStr() {
		return c.login
	}
	return login{}
}

func (c *Client) authenticator(ctx context.Context, ref name.Reference) (authn.Authenticator, error) {
	given := c.loginFor(ref)
	switch {
	case given == login{}:
		auth, err := authn.Resolve(ctx, c.keychain, ref.Context())
		if err != nil {
			// The cause is left out, since it may quote the file or what a helper printed.
			return nil, errors.New("the Docker configuration file or its credential helper failed; check that `docker pull` works, or set DOCKER_CONFIG to another folder")
		}
		return auth, nil
	case given.auth.Type == "gcp":
		return &authn.Basic{Username: "_json_key", Password: given.auth.ServiceAccountJSON}, nil
	case given.auth.Type == "aws":
		return c.ecrLogin(ctx, given.auth)
	default:
		return &authn.Basic{Username: given.auth.Username, Password: given.auth.Password}, nil
	}
}

// ecrLogin exchanges an AWS access key for a login to Amazon's registry.
func (c *Client) ecrLogin(ctx context.Context, auth e2b.RegistryAuth) (authn.Authenticator, error) {
	var token string
	err := c.retry(ctx, func() (err error) {
		token, err = c.ecrToken(ctx, auth)
		return err
	})
	if err != nil {
		return nil, explain(err, "check the AWS key and region in registry_auth, and that the key may call ecr:GetAuthorizationToken")
	}
	return authn.FromConfig(authn.AuthConfig{Auth: token}), nil
}

func (c *Client) ecrToken(ctx context.Context, auth e2b.RegistryAuth) (string, error) {
	const body = "{}"
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, ecrEndpoint(auth.AWSRegion), strings.NewReader(body))
	if err != nil {
		return "", err
	}
	req.Header.Set("Content-Type", "application/x-amz-json-1.1")
	req.Header.Set("X-Amz-Target", "AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken")
	key := aws.Credentials{AccessKeyID: auth.AWSAccessKeyID, SecretAccessKey: auth.AWSSecretAccessKey}
	bodyHash := sha256.Sum256([]byte(body))
	if err := awssigner.NewSigner().SignHTTP(ctx, key, req, hex.EncodeToString(bodyHash[:]), "ecr", auth.AWSRegion, time.Now()); err != nil {
		return "", err
	}
	resp, err := c.lookupTransport().RoundTrip(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return "", newStatusError(req, resp)
	}
	var reply struct {
		AuthorizationData []struct{ AuthorizationToken string }
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&reply); err != nil {
		return "", err
	}
	if len(reply.AuthorizationData) == 0 {
		return "", fmt.Errorf("%s gave no token", req.URL.Host)
	}
	return reply.AuthorizationData[0].AuthorizationToken, nil
}

// ecrEndpoint honors the variables that AWS's own tools do.
func ecrEndpoint(region string) string {
	for _, variable := range []string{"AWS_ENDPOINT_URL_ECR", "AWS_ENDPOINT_URL"} {
		if endpoint := os.Getenv(variable); endpoint != "" {
			return endpoint
		}
	}
	if strings.HasPrefix(region, "cn-") {
		return "https://api.ecr." + region + ".amazonaws.com.cn"
	}
	return "https://api.ecr." + region + ".amazonaws.com"
}
