package nodeexcess

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"plimsoll.dev/plimsoll/cluster"
)

// attachments starts the name of the resource that stands for a driver's disks on a node.
const attachments = "volumes of "

// zoneLabels pairs each label that ties a volume to a place with its present name.
var zoneLabels = [][2]string{
	{corev1.LabelTopologyZone, corev1.LabelTopologyZone}, {corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyZone},
	{corev1.LabelTopologyRegion, corev1.LabelTopologyRegion}, {corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion},
}

// claimName is empty for a volume that has no claim.
func claimName(pod *corev1.Pod, v corev1.Volume) string {
	switch {
	case v.PersistentVolumeClaim != nil:
		return v.PersistentVolumeClaim.ClaimName
	case v.Ephemeral != nil:
		return pod.Name + "-" + v.Name
	}
	return ""
}

// claimUsers counts the running pods of each claim.
func claimUsers(pods []*corev1.Pod) map[cluster.Key]int {
	users := map[cluster.Key]int{}
	for _, pod := range pods {
		if pod.Spec.NodeName == "" || pod.DeletionTimestamp != nil || cluster.IsTerminal(pod) {
			continue
		}
		var names []string
		for _, v := range pod.Spec.Volumes {
			if name := claimName(pod, v); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
				users[cluster.Key{Namespace: pod.Namespace, Name: name}]++
			}
		}
	}
	return users
}

// addVolumes narrows a class's reach to where its volumes can follow, and counts the disks that it attaches.
func (m *model) addVolumes(c *class) {
	pod := c.pod
	for _, v := range pod.Spec.Volumes {
		name := claimName(pod, v)
		if name == "" {
			if isInlineDisk(v.VolumeSource) {
				c.unmodelled = "attaches the disk " + v.Name + " without a claim"
			}
			continue
		}
		var volume *corev1.PersistentVolume
		if claim := m.Snapshot.Claim(pod.Namespace, name); claim != nil {
			volume = m.Snapshot.Volume(claim.Spec.VolumeName)
		}
		if volume == nil {
			c.unmodelled = "uses the claim " + name + ", whose volume is unknown"
			continue
		}
		shareable := slices.Contains(volume.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(volume.Spec.AccessModes, corev1.ReadOnlyMany)
		if !shareable && m.claimUsers[cluster.Key{Namespace: pod.Namespace, Name: name}] > 1 {
			c.unmodelled = "shares the single-node claim " + name + " with another pod"
		}
		if driver := diskDriver(volume); driver != "" && !shareable {
			c.require(m.resource(corev1.ResourceName(attachments+driver)), 1)
		}
		if c.reach == nil {
			continue
		}
		if narrowed := m.reachOf(c.reach.nodes.and(m.volumeNodes(volume))); narrowed != c.reach {
			c.reach, c.tiedBy = narrowed, name
		}
	}
}

func isInlineDisk(v corev1.VolumeSource) bool {
	return v.AWSElasticBlockStore != nil || v.GCEPersistentDisk != nil || v.AzureDisk != nil || v.Cinder != nil ||
		v.ISCSI != nil || v.RBD != nil || v.FC != nil || v.VsphereVolume != nil || v.PortworxVolume != nil
}

// diskDriver names the CSI driver that attaches a volume, or is empty.
func diskDriver(volume *corev1.PersistentVolume) string {
	switch source := volume.Spec.PersistentVolumeSource; {
	case source.CSI != nil:
		return source.CSI.Driver
	case source.AWSElasticBlockStore != nil:
		return "ebs.csi.aws.com"
	case source.GCEPersistentDisk != nil:
		return "pd.csi.storage.gke.io"
	case source.AzureDisk != nil:
		return "disk.csi.azure.com"
	case source.Cinder != nil:
		return "cinder.csi.openstack.org"
	}
	return ""
}

// volumeLimit is how many of a driver's disks a node can attach.
func (f *fleet) volumeLimit(n *node, driver string) int64 {
	storage := f.Snapshot.CSINode(n.Name)
	if storage == nil {
		return int64(f.Settings.MaxVolumes)
	}
	for _, installed := range storage.Spec.Drivers {
		if installed.Name == driver {
			if installed.Allocatable == nil || installed.Allocatable.Count == nil {
				return math.MaxInt32
			}
			return int64(*installed.Allocatable.Count)
		}
	}
	return 0 // the pod would be bound there, and never start
}

// volumeNodes is where a volume can be used, by its node affinity and its zone labels.
func (f *fleet) volumeNodes(volume *corev1.PersistentVolume) nodeSet {
	nodes := f.targets
	if affinity := volume.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		nodes = nodes.and(f.labelsMatching(affinity.Required))
	}
	for _, label := range zoneLabels {
		if zones, tied := volume.Labels[label[0]]; tied {
			nodes = nodes.and(f.inZones(label, zones))
		}
	}
	return nodes
}

// labelsMatching shows the selector a node's labels alone, as the scheduler does for volumes.
func (f *fleet) labelsMatching(required *corev1.NodeSelector) nodeSet {
	return remember(f.sets, keyOf("volume", required), func() nodeSet {
		selector, set := nodeaffinity.NewLazyErrorNodeSelector(required), newNodeSet(len(f.nodes))
		var labelled corev1.Node
		for _, term := range required.NodeSelectorTerms {
			for _, n := range f.mayMatch(term) {
				labelled.Labels = f.nodes[n].Labels
				if matches, _ := selector.Match(&labelled); matches && len(term.MatchFields) == 0 {
					set.add(n)
				}
			}
		}
		return set
	})
}

// mayMatch spares each local volume a look at every node.
func (f *fleet) mayMatch(term corev1.NodeSelectorTerm) (nodes []int) {
	for _, e := range term.MatchExpressions {
		if e.Operator == corev1.NodeSelectorOpIn {
			for _, value := range e.Values {
				nodes = append(nodes, f.topology(e.Key).members[value]...)
			}
			return nodes
		}
	}
	return slices.Collect(f.targets.all())
}

func (f *fleet) inZones(label [2]string, zones string) nodeSet {
	return remember(f.sets, keyOf("zones", label, zones), func() nodeSet {
		return f.where(func(n *node) bool {
			zone, labelled := n.Labels[label[0]]
			if !labelled {
				zone, labelled = n.Labels[label[1]]
			}
			if labelled {
				return slices.Contains(strings.Split(zones, "__"), zone)
			}
			// A node that says nothing of its place is in a cluster of one zone.
			return !slices.ContainsFunc(zoneLabels, func(other [2]string) bool { return n.Labels[other[0]] != "" })
		})
	})
}
