name: tenancy
description: Namespaces as code
main: index.ts
runtime: nodejs
