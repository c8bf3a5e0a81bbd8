# A team's request for the incidents of its own namespace. docs/subscriptions.md is the manual.
# Every text has a pattern that no URL fits: where messages can go is for the administrator alone to say.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: subscriptions.keelwatch.io
  labels:
    app.kubernetes.io/name: keelwatch
spec:
  group: keelwatch.io
  scope: Namespaced
  names:
    kind: Subscription
    listKind: SubscriptionList
    plural: subscriptions
    singular: subscription
    # Operator Lifecycle Manager and Knative have a `subscriptions` too.
    shortNames: [kwsub]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Status, type: string, jsonPath: '.status.conditions[?(@.type=="Accepted")].reason'}
        - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Accepted")].message'}
        - {name: Severity, type: string, jsonPath: .spec.minSeverity, priority: 1}
        - {name: Topics, type: string, jsonPath: .spec.topics, priority: 1}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Asks keelwatch for the incidents that affect this namespace.
          type: object
          required: [spec]
          properties:
            spec:
              description: Where to send, and what. All the matchers that are set must agree.
              type: object
              required: [receivers]
              properties:
                receivers:
                  description: Receivers that the administrator has opened to teams.
                  type: array
                  minItems: 1
                  maxItems: 10
                  items:
                    type: object
                    required: [name]
                    properties:
                      name:
                        description: The receiver's name in keelwatch's configuration.
                        type: string
                        maxLength: 100
                        pattern: '^[^:/]+$'
                      channel:
                        description: For Slack with a bot token, a channel's name or ID in place of the receiver's own.
                        type: string
                        maxLength: 81
                        pattern: '^#?[^\s:/#]+$'
                      to:
                        description: For email, plain addresses in place of the receiver's own.
                        type: array
                        maxItems: 10
                        items:
                          type: string
                          maxLength: 254
                          pattern: '^[^\s:/@<>,]+@[^\s:/@<>,]+$'
                topics:
                  description: Signatures or globs, such as `storage.*`. Any signature in the incident's chain may match.
                  type: array
                  maxItems: 20
                  items:
                    type: string
                    maxLength: 100
                    pattern: '^[^\s:/]+$'
                minSeverity:
                  description: Only incidents of this severity and above.
                  type: string
                  enum: [info, warning, critical]
                labels:
                  description: One affected workload in this namespace must have all these labels. Values may be globs.
                  type: object
                  maxProperties: 20
                  additionalProperties:
                    type: string
                    maxLength: 100
                    pattern: '^[^\s:/]*$'
            status:
              description: Written by keelwatch.
              type: object
              properties:
                conditions:
                  description: The condition `Accepted`, whose message says why not.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
