import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// Patterns start at the root of the repository, which also holds the saved tables' script.
export default defineConfig(
  {
    files: ['install/grid/src/*.ts'],
    extends: [js.configs.recommended, ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // Lumino's signals take a method together with its receiver.
      '@typescript-eslint/unbound-method': 'off'
    }
  },
  {
    files: ['display/*.js'],
    extends: [js.configs.recommended],
    languageOptions: { sourceType: 'script', globals: globals.browser },
    // The kernel joins the lines of the script.
    rules: { semi: 'error', 'no-inline-comments': 'error' }
  }
);
