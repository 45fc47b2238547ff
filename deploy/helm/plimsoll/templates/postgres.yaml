{{- $postgres := .Values.database.bundled -}}
{{- if $postgres.enabled -}}
{{- $name := printf "%s-postgres" (include "plimsoll.name" .) -}}
{{- $stored := lookup "v1" "Secret" .Release.Namespace $name | dig "data" "password" "" | b64dec -}}
{{- $password := coalesce $postgres.password $stored (randAlphaNum 32) -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "plimsoll.labels" . | nindent 4 }}
  annotations:
    # The volume outlives the release, and is of no use without its password.
    helm.sh/resource-policy: keep
data:
  password: {{ b64enc $password }}
  url: {{ printf "postgres://plimsoll:%s@%s.%s.svc:5432/plimsoll?sslmode=disable" (urlquery $password | replace "+" "%20") $name .Release.Namespace | b64enc }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "plimsoll.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "plimsoll.labels" . | nindent 4 }}
    app.kubernetes.io/component: postgres
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "plimsoll.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels:
      {{- include "plimsoll.labels" . | nindent 6 }}
      app.kubernetes.io/component: postgres
  template:
    metadata:
      labels:
        {{- include "plimsoll.labels" . | nindent 8 }}
        app.kubernetes.io/component: postgres
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
        {{- with $postgres.user }}
        runAsUser: {{ int . }}
        runAsGroup: {{ int . }}
        fsGroup: {{ int . }}
        fsGroupChangePolicy: OnRootMismatch
        {{- end }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" }}
      {{- if get $.Values $key }}
      {{- pick $.Values $key | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: postgres
          image: {{ quote $postgres.image }}
          env:
            - {name: POSTGRES_USER, value: plimsoll}
            - {name: POSTGRES_DB, value: plimsoll}
            # Below the mount, whose top folder Postgres can't own.
            - {name: PGDATA, value: /var/lib/postgresql/data/pgdata}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ $name }}, key: password}
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe:
            # Over TCP, which the image keeps closed while it initialises.
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=plimsoll]
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml $postgres.resources | nindent 12 }}
          securityContext:
            {{- include "plimsoll.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: sockets, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - {name: sockets, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: shared-memory, emptyDir: {medium: Memory}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $postgres.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $postgres.storage }}}
{{- end }}
