package io.kymo.deployment.plugins;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.deployment.config.ConfigException;
import io.kymo.events.Kind;
import io.kymo.sinks.files.OutputFile;
import io.kymo.sinks.files.TypedFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles source files together, in memory, so that one may use another's types. */
final class SourceFiles {
  private static final int LIMIT_BYTES = 4 << 20;
  private static final int SHOWN_ERRORS = 10;

  private final Map<String, ByteArrayOutputStream> classes = new LinkedHashMap<>();
  private final Map<String, Path> origins = new HashMap<>();
  private final ClassLoader loader;

  /** A file's name need not be that of its class. */
  private static final class Source extends SimpleJavaFileObject {
    final Path path;
    private final String text;

    Source(Path path) {
      super(path.toUri(), Kind.SOURCE);
      this.path = path;
      try {
        text = TypedFile.read(path, LIMIT_BYTES);
      } catch (IOException e) {
        throw new ConfigException("cannot read " + path + ": " + OutputFile.reason(e));
      }
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }
  }

  /**
   * Compiles them.
   *
   * @param parent has Kymo's classes and those of the jars
   * @throws ConfigException with the compiler's messages
   */
  SourceFiles(Collection<Path> files, List<Path> jars, ClassLoader parent) {
    List<Source> sources = files.stream().map(Source::new).toList();
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      throw new ConfigException(
          "cannot compile %s: the Java in %s has no compiler. Use a JDK or Kymo's tarball, or give a jar."
              .formatted(sources.get(0).path, System.getProperty("java.home")));
    }
    StringJoiner classPath = new StringJoiner(":").add(System.getProperty("java.class.path"));
    jars.forEach(jar -> classPath.add(jar.toString()));
    List<String> options =
        List.of(
            "-cp",
            classPath.toString(),
            "-sourcepath",
            "",
            "-proc:none",
            "-nowarn",
            "-Xmaxerrs",
            "" + SHOWN_ERRORS);
    StringWriter messages = new StringWriter();
    try (JavaFileManager output = inMemory(compiler.getStandardFileManager(null, null, UTF_8))) {
      if (!compiler.getTask(messages, output, null, options, null, sources).call()) {
        throw new ConfigException("cannot compile:\n" + messages.toString().stripTrailing());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    loader =
        new ClassLoader(parent) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            ByteArrayOutputStream code = classes.get(name);
            if (code == null) {
              throw new ClassNotFoundException(name);
            }
            return defineClass(name, code.toByteArray(), 0, code.size());
          }
        };
  }

  private JavaFileManager inMemory(JavaFileManager standard) {
    return new ForwardingJavaFileManager<>(standard) {
      @Override
      public JavaFileObject getJavaFileForOutput(
          Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
        if (sibling instanceof Source source) {
          origins.put(name, source.path);
        }
        return new SimpleJavaFileObject(sibling.toUri(), kind) {
          @Override
          public OutputStream openOutputStream() {
            return classes.computeIfAbsent(name, unused -> new ByteArrayOutputStream());
          }
        };
      }
    };
  }

  /** The file's outermost classes. */
  List<Class<?>> classesOf(Path file) throws ClassNotFoundException {
    List<Class<?>> found = new ArrayList<>();
    for (String name : classes.keySet()) {
      Class<?> type = Class.forName(name, false, loader);
      if (file.equals(origins.get(name)) && type.getEnclosingClass() == null) {
        found.add(type);
      }
    }
    return found;
  }
}
