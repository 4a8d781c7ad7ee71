# A tag such as v1.2.0 publishes the image, and moves v1 to a commit whose action.yml pulls it instead of building.
name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions: {}
concurrency: release
jobs:
  build:
    strategy:
      matrix:
        include:
          - { architecture: amd64, runner: ubuntu-latest }
          - { architecture: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    environment: release
    permissions: { contents: read, packages: write }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Publish the image for one architecture
        env:
          GH_TOKEN: ${{ github.token }}
          CAN_TAG: ${{ secrets.RELEASE_TOKEN != '' }}
          ARCHITECTURE: ${{ matrix.architecture }}
        run: |
          [ "$CAN_TAG" = true ] || { echo "Set the secret RELEASE_TOKEN: see CONTRIBUTING.md."; exit 1; }
          grep -qF "\"${GITHUB_REF_NAME#v}\"" bot/judge/version.py || { echo "The tag is not the version."; exit 1; }
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$ARCHITECTURE"
          docker build --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --tag "$image" .
          docker run --rm "$image" --help
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$image"

  release:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions: { contents: read, packages: write }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Join the images under one name
        id: image
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          name="ghcr.io/${GITHUB_REPOSITORY,,}"
          image="$name:${GITHUB_REF_NAME#v}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
          digest=$(docker buildx imagetools inspect "$image" --format '{{json .Manifest}}' | jq -er .digest)
          echo "pinned=$name@$digest" >>"$GITHUB_OUTPUT"
      - name: Point the major version at it
        env:
          # GitHub refuses the workflow's own token any push that changes a workflow file, a moved tag included.
          GH_TOKEN: ${{ secrets.RELEASE_TOKEN }}
          PINNED: ${{ steps.image.outputs.pinned }}
        run: |
          sed -i "s|^  image: Dockerfile$|  image: docker://$PINNED|" action.yml
          sed -i "s|uses: [$]/[.]|uses: $GITHUB_REPOSITORY@${GITHUB_REF_NAME%%.*}|" .github/workflows/matrix.yml
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -m "Use the image of $GITHUB_REF_NAME" action.yml .github/workflows/matrix.yml
          gh auth setup-git
          git push --force origin "HEAD:refs/tags/${GITHUB_REF_NAME%%.*}"
