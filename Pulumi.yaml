name: tenancy
description: Namespaces as code
main: index.ts
runtime:
  name: nodejs
  options:
    tsconfig: tsconfig.program.json
