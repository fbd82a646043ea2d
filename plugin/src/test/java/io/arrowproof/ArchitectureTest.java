package io.arrowproof;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Enforces the package rules of docs/architecture.md on the main classes of all modules. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.arrowproof");

  private static final List<String> API_PACKAGES =
      List.of("io.arrowproof.engine", "io.arrowproof.engine.ipc", "io.arrowproof.formats");

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void libraryModulesDoNotUseSpark() {
    noClasses()
        .that()
        .resideInAnyPackage("..arrowproof.engine..", "..arrowproof.formats..", "..tables..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "scala..")
        .check(CLASSES);
  }

  @Test
  void onlyIcebergPackagesUseIceberg() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..iceberg..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.iceberg..")
        .check(CLASSES);
  }

  @Test
  void onlyCompatPackagesUseReflection() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..compat..", "..internal.kernel..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java.lang.reflect.(Field|Method|Constructor|Proxy)|net.bytebuddy.*"
                + "|org.apache.commons.lang3.reflect.*|org.apache.iceberg.common.Dyn.*")
        .check(CLASSES);
  }

  @Test
  void publicClassesOfApiPackagesAreDocumented() throws IOException {
    String apiPage = Files.readString(Path.of("../docs/java-api.md"));

    assertThat(
            streamPublicClasses()
                .filter(type -> API_PACKAGES.contains(type.getPackageName()))
                .map(JavaClass::getSimpleName))
        .isNotEmpty()
        .allSatisfy(className ->
            assertThat(apiPage).as(className).containsPattern("\\b" + className + "\\b"));
  }

  @Test
  void otherPublicClassesAreUsedByAnotherPackageOrBySpark() {
    assertThat(
            streamPublicClasses()
                .filter(type -> !API_PACKAGES.contains(type.getPackageName()))
                .filter(type -> !type.getPackageName().contains(".internal"))
                .filter(type -> !isInheritedByAnotherPackage(type))
                .filter(type -> !isUsedByAnotherPackage(type) && !isAccessedBySpark(type))
                .map(JavaClass::getName))
        .isEmpty();
  }

  private static Stream<JavaClass> streamPublicClasses() {
    return CLASSES.stream()
        .filter(
            type -> type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC));
  }

  /** A subclass in another package inherits its members, also through a class in between. */
  private static boolean isInheritedByAnotherPackage(JavaClass type) {
    return type.getAllSubclasses().stream()
        .anyMatch(subclass -> !subclass.getPackageName().equals(type.getPackageName()));
  }

  private static boolean isUsedByAnotherPackage(JavaClass type) {
    return CLASSES.stream()
        .filter(member -> member.getName().split("\\$", 2)[0].equals(type.getName()))
        .flatMap(member -> member.getDirectDependenciesToSelf().stream())
        .anyMatch(dependency ->
            !dependency.getOriginClass().getPackageName().equals(type.getPackageName()));
  }

  /** Spark instantiates these classes by name, or copies them by reflection. */
  private static boolean isAccessedBySpark(JavaClass type) {
    return type.getSimpleName().matches("Main|ArrowproofPlugin|ArrowproofExtensions")
        || type.isAssignableTo("org.apache.spark.sql.catalyst.trees.TreeNode");
  }
}
