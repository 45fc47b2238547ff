// Package kubetest runs a real Kubernetes control plane without kubelets: etcd and
// kube-apiserver, and on request kube-scheduler and kube-controller-manager.
//
// RBAC is on. The admission plugins that would refuse or change a made-up object are off:
// ServiceAccount, TaintNodesByCondition, Priority and StorageObjectInUseProtection. Without a
// controller manager nothing collects garbage or empties a deleted namespace, and a bound pod
// goes only when it is deleted with a grace period of zero.
package kubetest

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"plimsoll.dev/plimsoll/internal/testenv"
)

// Cluster is a running API server, with an administrator's access.
type Cluster struct {
	// Config has no client-side rate limit. Copy it before changing it.
	Config *rest.Config
	// Kubeconfig is the path of a file with the same access.
	Kubeconfig string
	Client     *dynamic.DynamicClient
	APIServer  *testenv.Process
}

// Shared is the cluster that the tests of a package share. Starting one takes several seconds.
var Shared = testenv.Shared(func(t testenv.TB) *Cluster { return Start(t) })

// Start runs a cluster of the test's own, with extra flags for kube-apiserver.
func Start(t testenv.TB, flags ...string) *Cluster {
	t.Helper()
	certs, port, token := testenv.Dir(t), testenv.FreePort(t), rand.Text()
	key := testenv.WriteFile(t, "signing.key", signingKey(t))
	own := []string{
		"--etcd-servers=" + startEtcd(t),
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + strconv.Itoa(port),
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16", "--cert-dir=" + certs,
		"--authorization-mode=RBAC", "--allow-privileged",
		"--token-auth-file=" + testenv.WriteFile(t, "tokens.csv", []byte(token+",admin,admin,system:masters\n")),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + key, "--service-account-signing-key-file=" + key,
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,Priority,StorageObjectInUseProtection",
	}
	c := &Cluster{
		Config:    &rest.Config{Host: "https://" + testenv.Address(port), BearerToken: token, QPS: -1, WarningHandler: rest.NoWarnings{}},
		APIServer: testenv.Start(t, exec.Command(testenv.Program(t, "kube-apiserver"), append(own, flags...)...)),
	}
	c.APIServer.WaitUntil(t, func() error { return c.ready(filepath.Join(certs, "apiserver.crt")) })

	var err error
	c.Client, err = dynamic.NewForConfig(c.Config)
	testenv.Must(t, err)
	c.Kubeconfig = WriteKubeconfig(t, c.Config, "")
	return c
}

func (c *Cluster) ready(certificateFile string) (err error) {
	if c.Config.CAData, err = os.ReadFile(certificateFile); err != nil {
		return err
	}
	client, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return err
	}
	if err := testenv.Answers(client, c.Config.Host+"/readyz")(); err != nil {
		return err
	}
	return testenv.Answers(client, c.Config.Host+"/api/v1/namespaces/default")()
}

func startEtcd(t testenv.TB) (url string) {
	t.Helper()
	url, peer := "http://"+testenv.Address(testenv.FreePort(t)), "http://"+testenv.Address(testenv.FreePort(t))
	etcd := testenv.Start(t, exec.Command(testenv.Program(t, "etcd"),
		"--data-dir="+testenv.Dir(t), "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls="+url, "--advertise-client-urls="+url,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer))
	etcd.WaitUntil(t, testenv.Answers(http.DefaultClient, url+"/health"))
	return url
}

func signingKey(t testenv.TB) []byte {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testenv.Must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	testenv.Must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})
}

// WriteKubeconfig writes the host, CA and token of config to a file, and returns its path.
// The namespace may be empty.
func WriteKubeconfig(t testenv.TB, config *rest.Config, namespace string) string {
	t.Helper()
	content, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: namespace}},
		CurrentContext: "test",
	})
	testenv.Must(t, err)
	return testenv.WriteFile(t, "kubeconfig", content)
}

// StartScheduler runs kube-scheduler until the test ends. It does not wait for it: poll for
// what it should do, with testenv.Eventually.
func (c *Cluster) StartScheduler(t testenv.TB, flags ...string) *testenv.Process {
	t.Helper()
	return c.startComponent(t, "kube-scheduler", flags)
}

// StartControllers runs kube-controller-manager with only the named controllers, such as
// "horizontalpodautoscaling" or "disruption", until the test ends. It does not wait for them.
func (c *Cluster) StartControllers(t testenv.TB, controllers []string, flags ...string) *testenv.Process {
	t.Helper()
	return c.startComponent(t, "kube-controller-manager", append([]string{"--controllers=" + strings.Join(controllers, ",")}, flags...))
}

func (c *Cluster) startComponent(t testenv.TB, program string, flags []string) *testenv.Process {
	t.Helper()
	own := []string{
		"--kubeconfig=" + c.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=1000", "--kube-api-burst=1000",
	}
	return testenv.Start(t, exec.Command(testenv.Program(t, program), append(own, flags...)...))
}

// Command is kubectl or helm, set to reach this cluster and to leave the user's own files alone.
func (c *Cluster) Command(t testenv.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd, home := exec.Command(testenv.Program(t, program), args...), filepath.Dir(c.Kubeconfig)
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+testenv.Dir(t),
		"HELM_CACHE_HOME="+home, "HELM_CONFIG_HOME="+home, "HELM_DATA_HOME="+home)
	return cmd
}

// Kubectl runs kubectl, which must succeed, and returns its standard output.
func (c *Cluster) Kubectl(t testenv.TB, args ...string) string {
	t.Helper()
	return output(t, c.Command(t, "kubectl", args...))
}

// Helm runs helm, which must succeed, and returns its standard output.
func (c *Cluster) Helm(t testenv.TB, args ...string) string {
	t.Helper()
	return output(t, c.Command(t, "helm", args...))
}

func output(t testenv.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		testenv.Must(t, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr))
	}
	return string(out)
}
