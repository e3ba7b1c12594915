//go:build integration

package kafka_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/dfgen/dfgen/connectors/kafka"
	"github.com/dfgen/dfgen/internal/kafkatest"
	"github.com/dfgen/dfgen/internal/services"
)

// overTLS gives the shared broker as a user with no permissions but those that a test grants.
func overTLS(t *testing.T, change func(*tls.Config)) kafka.Cluster {
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(services.Dir(t, "kafka"), name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	pair, err := tls.X509KeyPair(read("certificate.pem"), read("key.pem"))
	if err != nil {
		t.Fatal(err)
	}
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{pair}}
	config.RootCAs.AddCert(pair.Leaf)
	change(config)
	return kafka.Brokers(string(read("tls")), kgo.DialTLSConfig(config), kgo.SASL(plain.Auth{User: "limited", Pass: password}.AsMechanism()))
}

type permission struct {
	kind      kmsg.ACLResourceType
	name      string
	operation kmsg.ACLOperation
}

// grant waits until the broker applies the permissions.
func (j *job) grant(permissions []permission) {
	ctx, client, request := j.t.Context(), j.to.Client(), kmsg.NewPtrCreateACLsRequest()
	for _, p := range permissions {
		request.Creations = append(request.Creations, kmsg.CreateACLsRequestCreation{
			ResourceType: p.kind, ResourceName: p.name, ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
			Principal: "User:limited", Host: "*", Operation: p.operation, PermissionType: kmsg.ACLPermissionTypeAllow,
		})
	}
	response, err := request.RequestWith(ctx, client)
	j.to.Must(err)
	for _, result := range response.Results {
		j.to.Must(kerr.ErrorForCode(result.ErrorCode))
	}
	for _, p := range permissions {
		j.to.Await("a permission", func() bool {
			found, err := (&kmsg.DescribeACLsRequest{
				ResourceType: p.kind, ResourceName: &p.name, ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
				Operation: p.operation, PermissionType: kmsg.ACLPermissionTypeAllow,
			}).RequestWith(ctx, client)
			return err == nil && len(found.Resources) > 0
		})
	}
}

// Each case has the permissions of the manual's table, but for the one that it names.
func TestOverTLSWithTheDocumentedPermissions(t *testing.T) {
	t.Parallel()
	const topicRefused = "TOPIC_AUTHORIZATION_FAILED"
	for without, want := range map[string]string{
		"nothing": "", "settings": "", "own settings": "", "create, with the topic there": "",
		"read": topicRefused, "write": topicRefused, "read own": topicRefused, "write own": topicRefused,
		"delete": topicRefused, "create": topicRefused, "transact": "TRANSACTIONAL_ID_AUTHORIZATION_FAILED",
	} {
		t.Run("without "+without, func(t *testing.T) {
			t.Parallel()
			j := newJob(t, newTopic(t, 1)).with(overTLS(t, func(*tls.Config) {}), kafka.Bounded())
			j.from.Put(0, "0", "1")
			const topic = kmsg.ACLResourceTypeTopic
			own := "dfgen-" + j.to.Name
			table := map[string]permission{
				"read":         {topic, j.from.Name, kmsg.ACLOperationRead},
				"write":        {topic, j.to.Name, kmsg.ACLOperationWrite},
				"settings":     {topic, j.to.Name, kmsg.ACLOperationDescribeConfigs},
				"read own":     {topic, own, kmsg.ACLOperationRead},
				"write own":    {topic, own, kmsg.ACLOperationWrite},
				"delete":       {topic, own, kmsg.ACLOperationDelete},
				"create":       {topic, own, kmsg.ACLOperationCreate},
				"own settings": {topic, own, kmsg.ACLOperationDescribeConfigs},
				"transact":     {kmsg.ACLResourceTypeTransactionalId, own, kmsg.ACLOperationWrite},
			}
			if delete(table, without); without == "create, with the topic there" {
				delete(table, "create")
				kafkatest.Named(t, j.to.Address, own, 2).Create("retention.ms", "-1")
			}
			j.grant(slices.Collect(maps.Values(table)))
			if err := j.run(t.Context()); want != "" {
				failsWith(t, err, want)
				return
			} else if err != nil {
				t.Fatal(err)
			}
			j.awaitOutput("0", "1")
			j.state = ""
			j.to.Must(j.run(t.Context()))
			j.awaitOutput("0", "1", "0", "1")
		})
	}
}

func TestAHandshakeThatCannotSucceedIsNotWaitedOut(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*tls.Config){
		"an untrusted broker":              func(c *tls.Config) { c.RootCAs = x509.NewCertPool() },
		"another name":                     func(c *tls.Config) { c.ServerName = "another.invalid" },
		"no client's certificate":          func(c *tls.Config) { c.Certificates = nil },
		"no client's certificate, TLS 1.2": func(c *tls.Config) { c.Certificates, c.MaxVersion = nil, tls.VersionTLS12 },
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		cluster := overTLS(t, change)
		_, reading := kafka.Read(cluster, "in").Splits(ctx)
		for _, err := range []error{reading, kafka.Write(cluster, "out", "out").Open(ctx)} {
			if failsWith(t, err, "tls: "); ctx.Err() != nil {
				t.Errorf("%s was waited for: %v", name, err)
			}
		}
		cancel()
	}
}
