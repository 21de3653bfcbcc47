# Each shard triages its own cores, and one job merges the results and gates. It assumes that corestack
# is in the image, and that the runner's host has kernel.core_pattern=core.%e.%p, which a container cannot set.
test:
  stage: test
  parallel: 3
  script:
    - mkdir shards
    - corestack run --timeout 30m --json -- make test SHARD="$CI_NODE_INDEX" >"shards/$CI_NODE_INDEX.json"
  artifacts:
    when: always
    paths: [shards]

crashes:
  stage: .post
  when: always
  script:
    - corestack triage shards --known known-crashes.txt --format html >crashes.html
    # Naming each shard makes one that is missing an error.
    - corestack triage shards/1.json shards/2.json shards/3.json --known known-crashes.txt --fail-on new --format junit >crashes.xml
  artifacts:
    when: always
    paths: [crashes.html]
    reports:
      junit: crashes.xml
