const transform = { "\\.ts$": ["ts-jest", { tsconfig: "tests/tsconfig.json", diagnostics: false }] };

const project = (name, settings = {}) => ({
  displayName: name,
  testMatch: [`<rootDir>/tests/${name}/**/*.test.ts`],
  modulePathIgnorePatterns: ["<rootDir>/dist", "<rootDir>/.sandbox"],
  transform,
  ...settings,
});

module.exports = {
  testTimeout: 300_000,
  maxWorkers: 2,
  projects: [project("unit"), project("contract")],
};
