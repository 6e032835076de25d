package io.kymo.deployment;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.kymo");

  @Test
  void modulesMeetOnlyInEventsAndInTheDeployment() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("events")
        .definedBy("io.kymo.events..")
        .layer("emitter")
        .definedBy("io.kymo.emitter..")
        .layer("processors")
        .definedBy("io.kymo.processors..")
        .layer("sinks")
        .definedBy("io.kymo.sinks..")
        .layer("deployment")
        .definedBy("io.kymo.deployment..")
        .whereLayer("events")
        .mayNotAccessAnyLayer()
        .whereLayer("emitter")
        .mayOnlyAccessLayers("events")
        .whereLayer("processors")
        .mayOnlyAccessLayers("events")
        .whereLayer("sinks")
        .mayOnlyAccessLayers("events")
        .check(CLASSES);
  }

  @Test
  void kafkasLibrariesStayInOnePackage() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.kymo.sinks.kafka")
        .and()
        .doNotBelongToAnyOf(LocalBroker.class)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("reactor.kafka..", "org.apache.kafka..")
        .check(CLASSES);
  }
}
