package sample_test

import (
	"bytes"
	"math"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"

	"plimsoll.dev/plimsoll/internal/embedded"
	"plimsoll.dev/plimsoll/internal/sample"
	"plimsoll.dev/plimsoll/internal/testenv"
)

var monday = time.Date(2026, time.March, 9, 0, 0, 0, 0, time.UTC)

func TestSameInstantGivesTheSameSample(t *testing.T) {
	digest := func(now time.Time) (objects []byte, samples uint64) {
		w := sample.New(now)
		var file bytes.Buffer
		testenv.Must(t, w.WriteClusterFile(&file))
		for _, series := range w.Series() {
			for at, v := range series.Samples {
				samples = samples*31 + math.Float64bits(v) + uint64(at)
			}
		}
		return file.Bytes(), samples
	}
	objects, samples := digest(monday)
	elsewhereObjects, elsewhereSamples := digest(monday.In(time.FixedZone("", 5*3600+1800)))
	if !bytes.Equal(objects, elsewhereObjects) || samples != elsewhereSamples {
		t.Error("the sample depends on something other than the instant")
	}
}

func TestSampleIsAPossibleClusterAtAnyTimeOfDay(t *testing.T) {
	for now := monday; now.Before(monday.Add(24 * time.Hour)); now = now.Add(95 * time.Minute) {
		free, unstarted := map[string]corev1.ResourceList{}, map[string]int32{}
		for _, object := range sample.New(now).Objects() {
			switch o := object.(type) {
			case *corev1.Node:
				free[o.Name] = o.Status.Allocatable.DeepCopy()
			case *appsv1.Deployment:
				unstarted[o.Name] = *o.Spec.Replicas
			case *corev1.Pod:
				if _, ok := unstarted[o.Labels["app"]]; ok {
					unstarted[o.Labels["app"]]--
				}
				for name, request := range resource.PodRequests(o, resource.PodResourcesOptions{}) {
					left := free[o.Spec.NodeName][name]
					left.Sub(request)
					if free[o.Spec.NodeName][name] = left; left.Sign() < 0 {
						t.Errorf("at %s, %s is out of %s", now, o.Spec.NodeName, name)
					}
				}
			}
		}
		for name, n := range unstarted {
			if n != 0 {
				t.Errorf("at %s, %s lacks %d pods", now, name, n)
			}
		}
	}
}

func BenchmarkGenerateAndServe(b *testing.B) {
	for b.Loop() {
		server, err := embedded.Serve(sample.New(monday))
		testenv.Must(b, err)
		testenv.Must(b, server.Close())
	}
}
