# A Ray cluster for a brain. operations.md says how to use it.
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: shop}
spec:
  # The image's. With it KubeRay probes by HTTP. Otherwise, and in older operators, the image needs wget.
  rayVersion: "2.61.0"
  headGroupSpec:
    rayStartParams: {num-cpus: "0"}
    template:
      spec:
        containers:
          - name: ray-head
            image: example.com/shop:1
            envFrom: [{secretRef: {name: shop}}]
            # Each worker's init container needs the token to reach the head. It gets env, but not envFrom.
            env: &ray
              - {name: RAY_AUTH_MODE, value: token}
              - {name: RAY_AUTH_TOKEN, valueFrom: {secretKeyRef: {name: shop, key: RAY_AUTH_TOKEN}}}
              - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
              - {name: RAY_worker_niceness, value: "0"}
              - {name: RAY_memory_monitor_refresh_ms, value: "0"}
  workerGroupSpecs:
    - groupName: hosts
      replicas: 3
      minReplicas: 3
      maxReplicas: 3
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: ray-worker
              image: example.com/shop:1
              # Ray takes its number of CPUs from the limit, and would otherwise count the whole machine's.
              resources: {limits: {cpu: "2", memory: 4Gi}}
              env: *ray
