# One image for all seven services and the CLI. From the repository's root:
#   docker build --file deploy/Dockerfile --tag assay:0.1.0 .
# RUN steps use relative paths only, so that deploy/verify.sh can replay them in a folder.

FROM node:24-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts && npm run build
# The image holds the same files as the npm package.
RUN npm pack --ignore-scripts --silent && tar -xzf assay-*.tgz && mkdir state

FROM node:24-slim AS dependencies
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev --omit=optional --ignore-scripts

FROM node:24-slim
WORKDIR /app
ENV NODE_ENV=production
ENV PATH=/app/bin:$PATH
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/package .
COPY deploy/first-key.sh bin/assay-first-key
# A volume mounted on state/ takes its owner from the image.
COPY --from=build --chown=1000:1000 /app/state state
RUN ln -s ../packages/assay/dist/main.js bin/assay && chmod 755 bin/assay bin/assay-first-key
# Kubernetes can verify runAsNonRoot only for a numeric user.
USER 1000:1000
EXPOSE 8080 9464
CMD ["assay", "--help"]
