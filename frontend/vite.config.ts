import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react(), tailwindcss()],
  resolve: { alias: { "@": "/src" } },
  build: {
    outDir: "../gonggong/site/web",
    emptyOutDir: true,
    rollupOptions: {
      // A dependency's misplaced comments are nothing that whoever runs `make run` can act on.
      onwarn: (warning, warn) => warning.code === "INVALID_ANNOTATION" || warn(warning),
      output: { manualChunks: { markdown: ["react-markdown", "remark-gfm"], react: ["react", "react-dom/client"] } },
    },
  },
  server: { proxy: { "/api": { target: "http://127.0.0.1:8000", ws: true } } },
});
