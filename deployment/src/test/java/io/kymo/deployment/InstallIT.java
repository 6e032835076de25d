package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class InstallIT {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final Duration BUILD_PATIENCE = Duration.ofMinutes(5);

  @RegisterExtension final Sandbox box = new Sandbox();

  private void assertNeedsAtMostGlibc228(String folder) {
    String versions =
        box.shell(
                "find "
                    + folder
                    + " -type f -exec objdump -p {} + 2>/dev/null | grep -o 'GLIBC_[0-9A-Z._]*' | sort -uV")
            .out();
    assertThat(versions.lines())
        .isNotEmpty()
        .allMatch(version -> version.matches("GLIBC_2\\.(1?\\d|2[0-8])(\\.\\d+)?"));
  }

  @Test
  void theTarballRunsReadOnlyInAPathWithASpaceAndWithNoJava() {
    Sandbox.Outcome build = box.start(ROOT + "/deployment/tarball k.tar.gz").finish(BUILD_PATIENCE);
    assumeTrue(!build.err().contains("found no JDK"), "there is no JDK that runs on glibc 2.28");
    assertThat(build.succeeded().err()).isEmpty();
    // Root may write anyway, so the files are compared afterwards too.
    String listing = "find 'my apps' -printf '%p %s %T@\\n' | sort";
    box.shell(
            "mkdir 'my apps' path; tar xzf k.tar.gz -C 'my apps' --strip-components=1; chmod -R a-w 'my apps'; ln -s \"$(command -v readlink)\" \"$PWD/my apps/bin/kymo\" path")
        .succeeded();
    String before = box.shell(listing).out();
    String bare = "unset JAVA_HOME; PATH=$PWD/path; ";
    try {
      Sandbox.Outcome run =
          box.shell(
              bare
                  + "KYMO_JAVA_OPTIONS=-Xshare:on kymo run --processor 'my apps/share/examples/SlowKernels.java(over=20ms)' -- "
                  + box.app(ProcessorsIT.THREE_SLOW));
      assertThat(run.succeeded().err())
          .contains("SlowKernels: 3 results")
          .doesNotContain("WARNING");
      assertThat(
              box.shell(
                      bare
                          + "KOKKOS_TOOLS_LIBS=$(kymo connector) "
                          + box.app(ProcessorsIT.THREE_SLOW))
                  .err())
          .contains("for   nap");
      assertThat(box.shell(bare + "kymo doctor").succeeded().out()).contains("my apps/lib/runtime");
      assertThat(box.shell(listing).out()).isEqualTo(before);
      assertNeedsAtMostGlibc228("'my apps'");
    } finally {
      box.shell("chmod -R u+w .");
    }
  }

  @Test
  void theConnectorNeedsAtMostGlibc228WhereverItIsBuilt() {
    assertNeedsAtMostGlibc228(Sandbox.HOME + "/lib");
  }

  @Test
  void aCloneBuildsItselfAndRunsTheDemo() {
    assumeTrue(Files.exists(ROOT.resolve(".git")), "this is no git checkout");
    Sandbox.Outcome run =
        box.start("git clone -q file://" + ROOT + " 'a clone' && 'a clone/kymo' demo")
            .finish(BUILD_PATIENCE);

    assertThat(run.succeeded().err()).contains("kymo: building", "0 dropped");
  }

  @Test
  void theConnectorBuildsForArmAndRunsUnderEmulation() {
    box.assumeInstalled("aarch64-linux-gnu-gcc");
    box.assumeInstalled("qemu-aarch64");
    String cc = "aarch64-linux-gnu-gcc -std=gnu11 -D_GNU_SOURCE -O2 -pthread -Wall -Wextra -Werror";
    box.shell(
            "mkdir arm; sh %1$s/emitter/src/main/sh/build arm %2$s && %2$s -I%1$s/emitter/src/main/c %1$s/deployment/src/main/c/demo.c -lm -o demo"
                .formatted(ROOT, cc))
        .succeeded();
    assertNeedsAtMostGlibc228("arm/*.so");
    box.shell("kymo run --summary native.json -- " + Sandbox.HOME + "/lib/kymo-demo 1").succeeded();
    box.shell(
            "kymo run --summary s.json -- env KOKKOS_TOOLS_LIBS=arm/libkp_kymo.so qemu-aarch64 -L /usr/aarch64-linux-gnu ./demo 1")
        .succeeded();

    assertThat(box.totals().counts())
        .isEqualTo(box.totals("native.json").counts())
        .containsKey("dot");
  }

  @Test
  void theCollectorTakesOverNoPreloadJavaOptionOrBinding() {
    box.write(
        "odd.c",
        "#include <errno.h>\n#include <stdlib.h>\n#include <string.h>\n__attribute__((constructor)) void only(void) { if (strcmp(program_invocation_short_name, \"driver\")) abort(); }");
    box.shell("cc -D_GNU_SOURCE -shared -fPIC odd.c -o odd.so").succeeded();
    String app = box.app("init; kernel k; touch ready; await go; finalize");
    Sandbox.Running run =
        box.start(
            "taskset -c 0 env LD_PRELOAD=$PWD/odd.so JAVA_TOOL_OPTIONS=-Xnonsense _JAVA_OPTIONS=-Xmx1k KYMO_SUMMARY=s.json KOKKOS_TOOLS_LIBS=$CONNECTOR "
                + app);
    box.awaitFile("ready");
    Sandbox.await("a collector", () -> !box.collectors().isEmpty());
    String cores = "grep Cpus_allowed_list /proc/%s/status";
    assertThat(box.shell(cores.formatted(box.collectors().get(0).pid())).out())
        .isEqualTo(box.shell("taskset -c 0-1023 " + cores.formatted("self")).out());
    box.write("go", "");

    run.finish().succeeded();
    assertThat(box.totals().counts()).containsOnlyKeys("k");
  }

  @Test
  void theSlurmScriptMergesTheNodes() {
    box.write(
        "srun",
        "#!/bin/bash\nfor n in 0 1; do KYMO_HOST=n$n SLURM_STEP_ID=0 SLURM_PROCID=$n SLURM_NTASKS=2 SLURM_NNODES=2 \"$@\"; done");
    Sandbox.Outcome run =
        box.shell(
            "chmod +x srun; PATH=$PWD:$PATH SLURM_JOB_ID=7 bash "
                + Sandbox.HOME
                + "/share/recipes/job.sbatch "
                + box.app("init; kernel k; finalize; exit 3"));

    assertThat(run.status()).isEqualTo(3);
    assertThat(box.totals("kymo-7.json").counts()).isEqualTo(Map.of("k", 2L));
  }

  @Test
  void theModuleFindsItsInstallation() {
    Path init = Path.of("/usr/share/modules/init/bash");
    assumeTrue(Files.exists(init), "Environment Modules is not installed");
    Sandbox.Outcome run =
        box.shell(
            "mkdir -p m/kymo; ln -s %s/share/recipes/kymo.module m/kymo/0.1; PATH=/usr/bin:/bin; . %s; module use m; module load kymo; kymo connector"
                .formatted(Sandbox.HOME, init));

    assertThat(run.succeeded().out().strip()).isEqualTo(Sandbox.CONNECTOR);
  }

  @Test
  void theSystemdUnitIsValidAndItsCommandsServeAJob() {
    box.assumeInstalled("systemd-analyze");
    box.shell(
            "sed \"s#/opt/kymo#%s#; s#%%h#$PWD#\" %<s/share/recipes/kymo-collect.service > k.service"
                .formatted(Sandbox.HOME))
        .succeeded();
    assertThat(box.shell("systemd-analyze verify ./k.service").succeeded().err())
        .doesNotContain("k.service");
    Sandbox.Running service =
        box.start(
            "eval \"$(sed -n 's/^ExecStartPre=//p; s/^ExecStart=/exec 2>log /p' k.service)\"");
    Sandbox.await(
        "the collector", () -> box.exists("log") && box.read("log").contains("collecting"));
    box.shell("KOKKOS_TOOLS_LIBS=$CONNECTOR " + box.app("init; kernel k; finalize")).succeeded();
    service.process().destroy();

    assertThat(service.process().onExit().join().exitValue()).isIn(0, 143);
    assertThat(box.shell("kymo report .local/state/kymo/jobs").out()).contains("for   k");
  }
}
