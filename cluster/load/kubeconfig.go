package load

import (
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// ErrNoCluster says that there is neither a kubeconfig nor a pod's own account.
var ErrNoCluster = errors.New("no cluster is configured: set --kubeconfig or KUBECONFIG, or give --cluster-file")

// Connection is how to reach an API server.
type Connection struct {
	Config *rest.Config
	// Namespace is the job's own: the pod's, or the kubeconfig's, or "default".
	Namespace string
}

// Connect finds the API server as kubectl does: the given file, KUBECONFIG, ~/.kube/config, and then the pod's own account.
func Connect(kubeconfig, context string) (Connection, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return Connection{}, ErrNoCluster
	}
	var namespace string
	if err == nil {
		namespace, _, err = loader.Namespace()
	}
	if err != nil {
		return Connection{}, fmt.Errorf("cannot use the kubeconfig (%w): check --kubeconfig and --context against kubectl config get-contexts", err)
	}
	config.UserAgent = "plimsoll"
	return Connection{Config: config, Namespace: namespace}, nil
}
